package dev.guard.session;

import static dev.guard.session.Setup.SECRET;
import static dev.guard.session.Setup.check;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.internal.redis.Backend;
import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import dev.guard.testing.TestStore;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Nodes with different secrets and no realm, on one Redis: two applications, or one whose secret changes. */
class TwoSecretsTest {
    private static final String OTHER = "another-secret-that-is-also-long-enough";
    private static final Login ONE = Login.of(1);

    @AutoClose
    private final TestStore store = TestStore.redis();

    private final ManualClock clock = new ManualClock();
    private final Backend backend = store.node(clock);
    private final Setup setup = new Setup();

    private Sessions node(String... secrets) {
        setup.secrets = List.of(secrets);
        return setup.on(backend);
    }

    private String record() {
        return RedisServer.shared().commands().get(store.keyPrefix() + "s::1");
    }

    @Test
    void twoApplicationsNeverTouchEachOthersSessions() {
        Sessions shop = node(SECRET);
        Sessions blog = node(OTHER);
        Tokens customer = shop.login(ONE.roles("customer"));
        Tokens replaced = blog.login(ONE);
        Tokens author = blog.login(ONE);

        assertThat(check(blog, replaced)).isEqualTo("session_replaced");
        assertThat(blog.list("1")).map(SessionInfo::sessionId).containsExactly(author.sessionId());
        assertThat(blog.kick("1", customer.sessionId())).isFalse();
        blog.setRoles("1", Set.of("admin"));
        blog.setData("1", "plan", "gold");
        blog.kickOthers(blog.authenticate(author.accessToken()));
        blog.kick("1");
        blog.ban("1", Duration.ofDays(1));

        assertThat(shop.authenticate(customer.accessToken())).satisfies(user -> {
            assertThat(user.roles()).containsExactly("customer");
            assertThat(user.data()).isEmpty();
        });
        assertThat(setup.events)
                .filteredOn(event -> event.sessionId().equals(customer.sessionId()))
                .map(SessionEvent::type)
                .containsExactly(SessionEvent.Type.LOGIN);
    }

    @Test
    void eachListsOnlyItsOwnUsersAsOnlineAndLeavesTheOthersInTheIndex() {
        Sessions shop = node(SECRET);
        Tokens customer = shop.login(ONE);
        clock.advance(Duration.ofMinutes(10));

        assertThat(node(OTHER).online(null, 10).sessions()).isEmpty();

        assertThat(shop.online(null, 10).sessions()).map(SessionInfo::sessionId).containsExactly(customer.sessionId());
    }

    @Test
    void aSessionOfAWithdrawnSecretTakesNoPlaceButABanOutlastsTheChange() {
        setup.refuseAtLimit = true;
        Sessions before = node(SECRET);
        before.login(ONE);
        before.ban("2", Duration.ofDays(1));

        Sessions after = node(OTHER);

        assertThat(check(after, after.login(ONE))).isEqualTo("ok");
        assertThat(Race.outcome(() -> after.login(Login.of(2)))).isEqualTo("account_banned");
    }

    @Test
    void inARealmAChangeStillHoldsWhenAWithdrawnSecretIsAcceptedAgain() {
        setup.realm = "shop";
        Sessions before = node(SECRET);
        Tokens kicked = before.login(ONE);
        Tokens banned = before.login(Login.of(2));
        Tokens demoted = before.login(Login.of(3).roles("admin"));

        Sessions after = node(OTHER);
        after.kick("1");
        after.ban("2", Duration.ofDays(1));
        after.setRoles("3", Set.of("customer"));

        Sessions again = node(OTHER, SECRET);
        assertThat(check(again, kicked)).isEqualTo("session_revoked");
        assertThat(check(again, banned)).isEqualTo("account_banned");
        assertThat(again.authenticate(demoted.accessToken()).roles()).containsExactly("customer");
    }

    @Test
    void theLimitHoldsBetweenTheNodesOfEachStepOfARotation() {
        List<Sessions> steps = List.of(node(SECRET), node(SECRET, OTHER), node(OTHER, SECRET), node(OTHER));

        for (int step = 1; step < steps.size(); step++) {
            Sessions behind = steps.get(step - 1);
            Sessions ahead = steps.get(step);
            Tokens first = behind.login(ONE);
            Tokens second = ahead.login(ONE);
            behind.login(ONE);

            assertThat(List.of(check(behind, first), check(ahead, second))).containsOnly("session_replaced");
        }
    }

    @Test
    void aSessionThatWasRefreshedUnderTheNewSecretCanBeEndedOnceTheOldHasGone() {
        setup.refresh = true;
        Sessions prepared = node(SECRET, OTHER);
        Tokens old = prepared.login(ONE);
        prepared.refresh(old.refreshToken());
        Tokens renewed = node(OTHER, SECRET).refresh(old.refreshToken());
        Sessions finished = node(OTHER);
        assertThat(check(finished, renewed)).isEqualTo("ok");

        finished.kick("1");

        assertThat(check(finished, renewed)).isEqualTo("session_revoked");
    }

    @Test
    void aNewSecretAtEachStartCannotGrowARecordForEver() {
        setup.maxSessions = 100;
        for (int start = 0; start < 5; start++) {
            Sessions node = node(SECRET + start);
            for (int login = 0; login < 100; login++) {
                node.login(ONE);
            }
        }

        assertThat(record().lines().filter(line -> line.startsWith("+"))).hasSize(256 + 100);
    }

    @Test
    void redisLearnsOfASecretOnlyThreeCharactersOfTheIdThatEachTokenShows() {
        node(SECRET).login(ONE);

        assertThat(record()).contains(" @Ckb\t");
    }
}
