package dev.guard.spring.gate.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.testing.Database;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The driver gives up on a commit, which PostgreSQL completes later. */
class LateCommitTest {

    @Test
    void aTokenThatIsSoldAfterItsBuyerGot503IsOnSaleAgain() {
        String url = Database.POSTGRESQL.create();
        JdbcTemplate admin = new JdbcTemplate(new DriverManagerDataSource(url));
        GateContexts.on(url + "&socketTimeout=1")
                .withPropertyValues("guard.jdbc.initialize-schema=always", "guard.jdbc.timeout=1s")
                .withUserConfiguration(Till.class)
                .run(context -> {
                    Gates gates = context.getBean(Gates.class);
                    gates.open(GateSpec.of(Till.KEY, 1));
                    admin.execute(
                            "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(4); RETURN NULL; END'");
                    admin.execute(
                            "CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON sk_token_claim INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION slow()");

                    assertThat(SeckillGateContract.refusalOf(
                                    () -> context.getBean(Till.class).plain("ann", () -> {})))
                            .isEqualTo("store_unavailable");

                    await().atMost(Duration.ofSeconds(30))
                            .untilAsserted(() -> assertThat(
                                            admin.queryForList("SELECT refunded FROM sk_token_claim", Boolean.class))
                                    .containsExactly(true));
                    assertThat(admin.queryForObject("SELECT remaining FROM sk_token", Long.class))
                            .isOne();
                });
    }
}
