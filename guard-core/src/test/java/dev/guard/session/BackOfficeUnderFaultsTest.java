package dev.guard.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.redis.Backend;
import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import dev.guard.internal.support.Observer;
import dev.guard.session.internal.StoredSessions;
import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import dev.guard.testing.TestStore;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The index and the watches where keys lie apart, as on Cluster, and single scripts are late or fail. */
class BackOfficeUnderFaultsTest {
    private static final CompletableFuture<?> AT_ONCE = CompletableFuture.completedFuture(true);
    private static final CompletableFuture<?> DOWN = CompletableFuture.failedFuture(GuardException.unavailable(null));

    private final ManualClock clock = new ManualClock();
    private final TestStore store = TestStore.redis();
    private final ScriptRunner redis = store.node(clock).redis().orElseThrow();
    private final Queue<String> sent = new ConcurrentLinkedQueue<>();

    /** A script goes to Redis once the future for its name has completed. */
    private volatile Function<String, CompletableFuture<?>> way = script -> AT_ONCE;

    private final Backend node = Backend.redis(new KeysApart(), store.keyPrefix(), clock, Observer.NONE);
    private final Sessions sessions = new Setup().on(node);

    private final class KeysApart implements ScriptRunner {
        @Override
        public CompletableFuture<Reply> submit(Script script, List<String> keys, List<String> args) {
            if (List.of("whoami.lua", "poll.lua").contains(script.name())) {
                return redis.submit(script, keys, args);
            }
            CompletableFuture<?> open = way.apply(script.name());
            sent.add(script.name());
            return open.thenCompose(now -> redis.submit(script, keys, args));
        }

        @Override
        public Object groupOf(String key) {
            return key;
        }
    }

    @AfterEach
    void closeStore() {
        node.close();
        store.close();
    }

    private long entriesBesideAnn() {
        return RedisServer.shared().commands().zcard(store.keyPrefix() + "so:default::33");
    }

    @Test
    void aLoginSendsItsRecordAndItsEntryBeforeEitherIsAnswered() {
        CompletableFuture<Boolean> answers = new CompletableFuture<>();
        way = script -> answers;

        CompletableFuture<Tokens> login = ((StoredSessions) sessions).async().login(Login.of("ann"));
        assertThat(sent).containsExactlyInAnyOrder("online.lua", "change.lua");
        answers.complete(true);
        login.join();

        assertThat(sent).hasSize(2);
    }

    @Test
    void aReaderSparesAnEntryThatHasOvertakenItsRecord() {
        CompletableFuture<Boolean> late = new CompletableFuture<>();
        way = script -> script.equals("change.lua") ? late : AT_ONCE;
        CompletableFuture<Tokens> login = ((StoredSessions) sessions).async().login(Login.of("ann"));
        await().until(() -> entriesBesideAnn() == 1);

        assertThat(sessions.online(null, 10).sessions()).isEmpty();
        late.complete(true);
        login.join();

        assertThat(sessions.online(null, 10).sessions()).hasSize(1);
    }

    @Test
    void aLoginSucceedsWhileItsShardIsDownAndIsListedOnceThatIsBack() {
        way = script -> script.equals("online.lua") ? DOWN : AT_ONCE;
        Tokens tokens = sessions.login(Login.of("ann"));
        assertThat(Setup.check(sessions, tokens)).isEqualTo("ok");
        way = script -> AT_ONCE;

        await().until(() -> sessions.online(null, 10).sessions().size() == 1);
    }

    @Test
    void endedRefusedForgottenAndExpiredSessionsLeaveTheIndex() {
        sessions.login(Login.of("ann"));
        sessions.login(Login.of("ann"));
        sessions.ban("ann", Duration.ofSeconds(1));
        assertThat(Race.outcome(() -> sessions.login(Login.of("ann")))).isEqualTo("account_banned");
        await().until(() -> entriesBesideAnn() == 0);

        clock.advance(Duration.ofSeconds(1));
        sessions.login(Login.of("ann"));
        RedisServer.shared().commands().del(store.keyPrefix() + "s::ann");
        clock.advance(Duration.ofMinutes(5));
        assertThat(sessions.online(null, 10).sessions()).isEmpty();
        await().until(() -> entriesBesideAnn() == 0);

        sessions.login(Login.of("ann"));
        clock.advance(Setup.LIFETIME.plusMinutes(5));
        sessions.login(Login.of("ann"));
        assertThat(entriesBesideAnn()).isOne();
    }

    @Test
    void aWatchOutlastsAShortOutageAndReportsALongOne() {
        GuardUser ann = sessions.authenticate(sessions.login(Login.of("ann")).accessToken());
        Queue<Refusal> heard = new ConcurrentLinkedQueue<>();
        way = script -> DOWN;
        sessions.watch(ann, heard::add);

        await().until(() -> sent.stream().filter("peek.lua"::equals).count() >= 2);
        assertThat(heard).isEmpty();
        clock.advance(Duration.ofMinutes(1));

        await().untilAsserted(() -> assertThat(heard).containsExactly(Refusal.STORE_UNAVAILABLE));
    }
}
