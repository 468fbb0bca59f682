package dev.guard.session;

import static dev.guard.session.Setup.SECRET;
import static dev.guard.session.Setup.check;
import static dev.guard.testing.Race.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.testing.ManualClock;
import dev.guard.testing.PlainTransport;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import dev.guard.testing.TestStore;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Nodes and applications that meet in one Redis. */
class SharedRedisTest {
    private static final Login ANN = Login.of("ann");

    private final ManualClock clock = new ManualClock();
    private final TestStore store = TestStore.redis();
    private final Setup setup = new Setup();

    @AfterEach
    void closeStore() {
        store.close();
    }

    private Sessions node() {
        return setup.on(store.node(clock));
    }

    private Sessions nodeWithSecrets(String... secrets) {
        setup.secrets = List.of(secrets);
        return node();
    }

    @Test
    void twoHundredRoundsOfParallelLoginsOverTwoNodesEachLeaveOneWorkingToken() {
        List<Sessions> nodes = List.of(
                setup.on(store.nodeInRealTime(Clock.systemUTC())), setup.on(store.nodeInRealTime(Clock.systemUTC())));

        for (int round = 0; round < 200; round++) {
            List<Tokens> tokens = Race.of(32, caller -> nodes.get(caller % 2).login(ANN));

            Sessions judge = nodes.get(round % 2);
            assertThat(tokens)
                    .as("round %d", round)
                    .map(each -> check(judge, each))
                    .containsOnly("ok", "session_replaced")
                    .containsOnlyOnce("ok");
        }
    }

    @Test
    void aSecretIsRotatedWithNobodyLoggedOut() {
        String next = "the-next-secret-which-also-has-32-bytes";
        setup.refresh = true;
        Tokens old = nodeWithSecrets(SECRET).login(ANN);
        Sessions prepared = nodeWithSecrets(SECRET, next);
        Sessions switched = nodeWithSecrets(next, SECRET);
        Sessions finished = nodeWithSecrets(next);

        assertThat(check(switched, old)).isEqualTo("ok");
        Tokens renewed = switched.refresh(old.refreshToken());

        assertThat(check(prepared, renewed)).isEqualTo("ok");
        assertThat(check(finished, renewed)).isEqualTo("ok");
        assertThat(check(finished, old)).isEqualTo("token_invalid");
    }

    @Test
    void realmsKeepUsersWithOneIdApart() {
        Sessions plain = node();
        setup.realm = "shop";
        Sessions shop = node();
        Tokens customer = shop.login(Login.of(1));
        Tokens clerk = plain.login(Login.of(1));

        plain.ban("shop:1", Duration.ofDays(1));

        assertThat(List.of(check(shop, customer), check(plain, clerk))).containsOnly("ok");
        assertThat(List.of(check(plain, customer), check(shop, clerk))).containsOnly("token_invalid");
    }

    @Test
    void aLoweredLimitAppliesAtTheNextLogin() {
        setup.maxSessions = 3;
        Sessions before = node();
        List<Tokens> old = List.of(before.login(ANN), before.login(ANN), before.login(ANN));
        setup.maxSessions = 1;

        Tokens fresh = node().login(ANN);

        assertThat(old).map(each -> check(before, each)).containsOnly("session_replaced");
        assertThat(check(before, fresh)).isEqualTo("ok");
    }

    @Test
    void aNodeWhoseClockIsMinutesOffKeepsTheGraceTime() {
        setup.refresh = true;
        Sessions behind = setup.on(store.nodeInRealTime(Clock.offset(Clock.systemUTC(), Duration.ofMinutes(-5))));
        Sessions ahead = setup.on(store.nodeInRealTime(Clock.offset(Clock.systemUTC(), Duration.ofMinutes(5))));
        String used = behind.login(ANN).refreshToken();

        assertThat(behind.refresh(used)).isEqualTo(ahead.refresh(used));
    }

    @Test
    void eachOperationIsOneCallAndABadTokenIsNone() {
        setup.refresh = true;
        Queue<String> sent = new ConcurrentLinkedQueue<>();
        try (PlainTransport real = new PlainTransport(RedisServer.shared());
                TestStore own = TestStore.on((script, withSource, keys, args) -> {
                    sent.add(script.name());
                    return real.eval(script, withSource, keys, args);
                })) {
            Sessions sessions = setup.on(own.node(clock));
            Tokens loadsTheScripts = sessions.login(ANN);
            check(sessions, loadsTheScripts);
            sent.clear();

            Tokens tokens = sessions.refresh(sessions.login(ANN).refreshToken());
            sessions.logout(sessions.authenticate(tokens.accessToken()));
            sessions.kick("ann");
            sessions.ban("ann", Duration.ofHours(1));
            for (String bad : List.of("junk", tokens.accessToken() + "A", "x".repeat(1_000_000))) {
                assertThat(outcome(() -> sessions.authenticate(bad))).isEqualTo("token_invalid");
            }

            assertThat(sent).filteredOn(name -> !name.equals("poll.lua")).hasSize(6);
        }
    }
}
