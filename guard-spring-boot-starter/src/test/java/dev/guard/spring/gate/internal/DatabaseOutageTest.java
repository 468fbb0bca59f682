package dev.guard.spring.gate.internal;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Http;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** A real PostgreSQL database that drops its connections and refuses new ones, behind a real pool. */
class DatabaseOutageTest {
    @RestController
    static class Shop {
        private final JdbcTemplate jdbc;
        private Runnable beforeReturning = () -> {};

        Shop(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
        }

        void beforeReturning(Runnable action) {
            beforeReturning = action;
        }

        @PostMapping("/orders/{buyer}")
        @SeckillGate(key = "G1", member = "#buyer")
        @Transactional
        void buy(@PathVariable String buyer) {
            jdbc.update("INSERT INTO ticket VALUES (?)", buyer);
            beforeReturning.run();
        }
    }

    @Test
    void buyersAreToldToRetryAndEveryTokenIsSoldAfterwards() {
        String url = Database.POSTGRESQL.create();
        String name = url.replaceAll(".*/(\\w+)\\?.*", "$1");
        JdbcTemplate admin = new JdbcTemplate(new DriverManagerDataSource(Database.POSTGRESQL.create()));
        try (WebApp app = WebApp.of(Shop.class)
                .withDatabase(url)
                .with(
                        "spring.datasource.hikari.connection-timeout=1000",
                        "logging.level.com.zaxxer=off",
                        "logging.level.org.springframework.jdbc=off")
                .start()) {
            JdbcTemplate jdbc = app.bean(JdbcTemplate.class);
            jdbc.execute("CREATE TABLE ticket (buyer TEXT)");
            app.bean(Gates.class)
                    .open(GateSpec.of("G1", 3).holdTtl(ofMinutes(10)).cooldown(Duration.ZERO));
            app.bean(Shop.class).beforeReturning(() -> {
                admin.execute("ALTER DATABASE " + name + " ALLOW_CONNECTIONS false");
                admin.queryForList(
                        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = ?", name);
            });

            // The database goes during the first order. The others find it gone, with the copy fresh and then stale.
            for (int buyer = 0; buyer < 5; buyer++) {
                Http.Response response = app.http().post("/orders/early" + buyer);
                assertThat(response.code()).as(response.body()).isEqualTo("store_unavailable");
                assertThat(response.header("Retry-After")).isEqualTo("1");
            }
            app.bean(Shop.class).beforeReturning(() -> {});
            admin.execute("ALTER DATABASE " + name + " ALLOW_CONNECTIONS true");

            await().atMost(ofMinutes(1))
                    .until(() -> app.http().post("/orders/late").code().equals("gate_sold_out"));
            assertThat(jdbc.queryForList("SELECT buyer FROM ticket", String.class))
                    .containsExactly("late", "late", "late");
        }
    }
}
