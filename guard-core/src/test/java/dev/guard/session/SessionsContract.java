package dev.guard.session;

import static dev.guard.session.Setup.ACCESS_LIFETIME;
import static dev.guard.session.Setup.GRACE;
import static dev.guard.session.Setup.LIFETIME;
import static dev.guard.testing.Race.outcome;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.guard.GuardException;
import dev.guard.internal.redis.Backend;
import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import dev.guard.testing.TestStore;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link Sessions} promises on every store. */
public abstract class SessionsContract {
    private static final Login ANN = Login.of("ann");

    private final ManualClock clock = new ManualClock();
    private final Setup setup = new Setup();
    private TestStore store;
    private Backend firstNode;
    private Backend secondNode;
    private Sessions sessions;

    /** A second node, where the store is one that nodes share. Every token is checked there. */
    private Sessions other;

    protected abstract TestStore newStore();

    /** The interface through which the suite calls a node. */
    protected Sessions viewOf(Sessions node) {
        return node;
    }

    @BeforeEach
    void openStore() {
        store = newStore();
        firstNode = store.node(clock);
        secondNode = store.node(clock);
        configure(() -> {});
    }

    @AfterEach
    void closeStore() {
        store.close();
    }

    private void configure(Runnable change) {
        change.run();
        sessions = viewOf(setup.on(firstNode));
        other = secondNode.redis().isPresent() ? viewOf(setup.on(secondNode)) : sessions;
    }

    private List<String> check(Tokens... tokens) {
        return Stream.of(tokens).map(each -> Setup.check(other, each)).toList();
    }

    private GuardUser userOf(Tokens tokens) {
        return other.authenticate(tokens.accessToken());
    }

    @Test
    void aTokenGivesBackWhoLoggedIn() {
        Tokens tokens = sessions.login(Login.of(9007199254740993L)
                .username("张三")
                .roles("admin", "售票员")
                .claim("tenant", 9007199254740993L)
                .claim("sub", "someone else"));

        GuardUser user = userOf(tokens);
        assertThat(user.idAsLong()).isEqualTo(9007199254740993L);
        assertThat(user.username()).isEqualTo("张三");
        assertThat(user.roles()).containsExactly("admin", "售票员");
        assertThat(user.claims()).isEqualTo(Map.of("tenant", "9007199254740993", "sub", "someone else"));
        assertThat(tokens.refreshToken()).isNull();
        assertThat(tokens.expiresIn()).isEqualTo(LIFETIME);
    }

    @Test
    void idsThatLookAlikeAreDifferentUsers() {
        List<String> ids = List.of("a", "A", "a ", "a:b", "{a}", "a\nb", "😀", "x".repeat(255), "x".repeat(256));

        List<Tokens> tokens = ids.stream().map(Login::of).map(sessions::login).toList();

        assertThat(tokens).map(each -> userOf(each).id()).isEqualTo(ids);
    }

    @Test
    void aSecondLoginAtTheSameInstantReplacesTheFirst() {
        Tokens first = sessions.login(ANN);
        assertThat(check(first)).containsExactly("ok");

        Tokens second = sessions.login(ANN);

        assertThat(check(first, second)).containsExactly("session_replaced", "ok");
    }

    @Test
    void logoutTakesEffectAtOnceAndMayBeRepeated() {
        Tokens tokens = sessions.login(ANN);
        GuardUser user = userOf(tokens);

        sessions.logout(user);
        sessions.logout(user);

        assertThat(check(tokens, tokens)).containsOnly("session_ended");
        assertThat(sessions.list("ann")).isEmpty();
    }

    @Test
    void logoutOfAReplacedSessionLeavesTheNewOneAlive() {
        Tokens old = sessions.login(ANN);
        GuardUser passedTheCheck = userOf(old);
        Tokens fresh = sessions.login(ANN);

        sessions.logout(passedTheCheck);

        assertThat(check(old, fresh)).containsExactly("session_replaced", "ok");
    }

    @Test
    void aSessionEndsWithItsLifetimeThoughItsTokenIsCached() {
        Tokens tokens = sessions.login(ANN);
        clock.advance(LIFETIME.minusMillis(1));
        assertThat(check(tokens)).containsExactly("ok");

        clock.advance(ofMillis(1));

        assertThat(check(tokens)).containsExactly("token_expired");
        assertThat(sessions.list("ann")).isEmpty();
    }

    @Test
    void theIdleTimeoutSlidesWithUse() {
        configure(() -> setup.idleTimeout = ofMinutes(30));
        Tokens tokens = sessions.login(ANN);
        for (int use = 0; use < 3; use++) {
            clock.advance(ofMinutes(29));
            assertThat(check(tokens)).containsExactly("ok");
        }

        clock.advance(ofMinutes(30));

        assertThat(check(tokens, tokens)).containsOnly("session_ended");
    }

    @Test
    void atTheLimitTheOldestSessionEnds() {
        configure(() -> setup.maxSessions = 2);

        assertThat(check(sessions.login(ANN), sessions.login(ANN), sessions.login(ANN)))
                .containsExactly("session_replaced", "ok", "ok");
    }

    @Test
    void aLimitPerDeviceAllowsOnePhoneAndOneBrowser() {
        configure(() -> setup.perDevice = true);

        assertThat(check(
                        sessions.login(ANN.device("browser")),
                        sessions.login(ANN.device("phone")),
                        sessions.login(ANN.device(" Phone "))))
                .containsExactly("ok", "session_replaced", "ok");
    }

    @Test
    void aRefusingLimitHasRoomAgainAfterALogoutOrIdleness() {
        configure(() -> {
            setup.refuseAtLimit = true;
            setup.idleTimeout = ofHours(1);
        });
        Tokens first = sessions.login(ANN);
        assertThat(outcome(() -> sessions.login(ANN))).isEqualTo("session_limit");

        sessions.logout(userOf(first));
        Tokens second = sessions.login(ANN);
        clock.advance(ofHours(1));
        Tokens third = sessions.login(ANN);

        assertThat(check(first, second, third)).containsExactly("session_ended", "session_ended", "ok");
    }

    @Test
    void theListShowsDeviceLoginTimeAndLastUse() {
        configure(() -> setup.maxSessions = 5);
        Instant start = clock.instant();
        Tokens phone = sessions.login(ANN.device("手机"));
        clock.advance(ofMinutes(5));
        sessions.login(ANN);
        clock.advance(ofMinutes(5));
        String phoneId = userOf(phone).sessionId();

        List<SessionInfo> list = sessions.list("ann");

        Instant later = start.plus(ofMinutes(5));
        assertThat(list.get(0).sessionId()).isEqualTo(phoneId);
        assertThat(list)
                .extracting(SessionInfo::device, SessionInfo::loginTime, SessionInfo::lastSeen, SessionInfo::expiresAt)
                .containsExactly(
                        tuple("手机", start, clock.instant(), start.plus(LIFETIME)),
                        tuple("default", later, later, later.plus(LIFETIME)));
    }

    @Test
    void aKickEndsOneSessionTheOthersOrAll() {
        configure(() -> setup.maxSessions = 5);
        Tokens first = sessions.login(ANN);
        Tokens second = sessions.login(ANN);
        Tokens third = sessions.login(ANN);
        Tokens bob = sessions.login(Login.of("bob"));
        String firstId = userOf(first).sessionId();

        assertThat(sessions.kick("bob", firstId)).isFalse();
        assertThat(sessions.kick("ann", "")).isFalse();
        assertThat(sessions.kick("ann", firstId)).isTrue();
        assertThat(sessions.kick("ann", firstId)).isFalse();
        assertThat(check(first, second, third)).containsExactly("session_revoked", "ok", "ok");

        sessions.kickOthers(userOf(third));
        assertThat(check(second, third)).containsExactly("session_revoked", "ok");

        sessions.kick("ann");
        assertThat(check(third, bob, sessions.login(ANN))).containsExactly("session_revoked", "ok", "ok");
    }

    @Test
    void aSessionThatHasEndedCannotKickTheOthers() {
        GuardUser replaced = userOf(sessions.login(ANN));
        Tokens fresh = sessions.login(ANN);

        assertThat(outcome(() -> sessions.kickOthers(replaced))).isEqualTo("session_replaced");
        assertThat(check(fresh)).containsExactly("ok");
    }

    @Test
    void forAUserOfAnotherFrameworkEverySessionIsAnother() {
        sessions.login(ANN);
        Tokens tokens = sessions.login(ANN);
        GuardUser foreign = GuardUser.of(ANN, "");

        sessions.logout(foreign);
        assertThat(check(tokens)).containsExactly("ok");

        sessions.kickOthers(foreign);
        assertThat(check(tokens)).containsExactly("session_revoked");
    }

    @Test
    void aBanEndsSessionsAndBlocksLoginUntilItRunsOut() {
        Tokens tokens = sessions.login(ANN);
        Instant end = clock.instant().plus(ofHours(1));

        sessions.ban("ann", ofHours(1));

        assertThat(check(tokens)).containsExactly("account_banned");
        assertThat(other.bannedUntil("ann")).contains(end);
        assertThatExceptionOfType(GuardException.class)
                .isThrownBy(() -> other.login(ANN))
                .satisfies(refusal -> {
                    assertThat(refusal.code()).isEqualTo("account_banned");
                    assertThat(refusal.retryAfter()).contains(ofHours(1));
                    assertThat(refusal.properties()).containsEntry("bannedUntil", end.toString());
                });

        clock.advance(ofHours(1));
        assertThat(other.bannedUntil("ann")).isEmpty();
        assertThat(check(tokens, sessions.login(ANN))).containsExactly("session_revoked", "ok");
    }

    @Test
    void aBanForEverOutlivesEverySessionUntilItIsLifted() {
        sessions.ban("ann", ChronoUnit.FOREVER.getDuration());
        clock.advance(Duration.ofDays(3650));
        assertThat(outcome(() -> other.login(ANN))).isEqualTo("account_banned");

        sessions.unban("ann");

        assertThat(check(other.login(ANN))).containsExactly("ok");
        assertThat(outcome(() -> sessions.ban("ann", Duration.ZERO))).isEqualTo("invalid_request");
    }

    @Test
    void newRolesApplyToLiveSessionsOnTheirNextRequest() {
        Tokens tokens = sessions.login(ANN.roles("admin"));
        assertThat(userOf(tokens).roles()).containsExactly("admin");

        sessions.setRoles("ann", List.of("support", "audit"));
        assertThat(userOf(tokens).roles()).containsExactly("audit", "support");

        sessions.setRoles("ann", List.of());
        assertThat(userOf(tokens).roles()).isEmpty();
    }

    @Test
    void aRefreshGivesANewPairForTheSameSession() {
        configure(() -> setup.refresh = true);
        Tokens first = sessions.login(ANN.username("Ann").roles("admin").claim("tenant", 7));
        GuardUser before = userOf(first);
        clock.advance(ACCESS_LIFETIME);

        Tokens second = sessions.refresh(first.refreshToken());

        assertThat(check(first, second)).containsExactly("token_expired", "ok");
        assertThat(second.refreshToken()).isNotEqualTo(first.refreshToken());
        assertThat(second.expiresIn()).isEqualTo(ACCESS_LIFETIME);
        assertThat(userOf(second)).usingRecursiveComparison().isEqualTo(before);
    }

    @Test
    void tabsThatRefreshWithinTheGraceTimeGetOneSuccessor() {
        configure(() -> setup.refresh = true);
        String used = sessions.login(ANN).refreshToken();

        List<Tokens> successors = Race.of(8, tab -> (tab % 2 == 0 ? sessions : other).refresh(used));
        clock.advance(GRACE.minusMillis(1));

        assertThat(successors).containsOnly(other.refresh(used));
        assertThat(check(successors.get(0))).containsExactly("ok");
    }

    @Test
    void reuseAfterTheGraceTimeEndsTheSession() {
        configure(() -> setup.refresh = true);
        String stolen = sessions.login(ANN).refreshToken();
        Tokens successor = sessions.refresh(stolen);
        clock.advance(GRACE);

        assertThat(outcome(() -> other.refresh(stolen))).isEqualTo("session_revoked");

        assertThat(check(successor)).containsExactly("session_revoked");
        assertThat(outcome(() -> sessions.refresh(successor.refreshToken()))).isEqualTo("session_revoked");
        assertThat(setup.events)
                .map(SessionEvent::type)
                .containsExactly(SessionEvent.Type.LOGIN, SessionEvent.Type.REFRESH_REUSED);
    }

    @Test
    void refreshNeverExtendsTheLifetime() {
        configure(() -> setup.refresh = true);
        Tokens first = sessions.login(ANN);
        clock.advance(LIFETIME.minus(ofMinutes(1)));

        Tokens last = sessions.refresh(first.refreshToken());
        clock.advance(ofMinutes(1));

        assertThat(last.expiresIn()).isEqualTo(ofMinutes(1));
        assertThat(check(last)).containsExactly("token_expired");
        assertThat(outcome(() -> sessions.refresh(last.refreshToken()))).isEqualTo("token_expired");
    }

    @Test
    void refreshRevivesNoEndedSession() {
        configure(() -> setup.refresh = true);
        Tokens replaced = sessions.login(ANN);
        Tokens loggedOut = sessions.login(ANN);
        sessions.logout(userOf(loggedOut));

        assertThat(outcome(() -> other.refresh(replaced.refreshToken()))).isEqualTo("session_replaced");
        assertThat(outcome(() -> other.refresh(loggedOut.refreshToken()))).isEqualTo("session_ended");
    }

    @Test
    void eachSessionThatBeginsOrIsEndedIsAnnouncedOnce() {
        sessions.login(ANN.device("a"));
        GuardUser user = userOf(sessions.login(ANN.device("b")));
        sessions.logout(user);
        sessions.logout(user);
        sessions.login(ANN.device("c"));
        sessions.kick("ann");
        sessions.login(ANN.device("d"));
        sessions.ban("ann", ofHours(1));

        assertThat(setup.events)
                .map(event -> event.type() + " " + event.device())
                .containsExactly(
                        "LOGIN a", "REPLACED a", "LOGIN b", "LOGOUT b", "LOGIN c", "KICKED c", "LOGIN d", "BANNED d");
    }

    @Test
    void aLoginWhoseTokenWouldBeTooLongReplacesNobody() {
        Tokens tokens = sessions.login(ANN);

        assertThat(outcome(() -> sessions.login(ANN.claim("photo", "x".repeat(Tokens.MAX_LENGTH)))))
                .isEqualTo("invalid_request");
        assertThat(check(tokens)).containsExactly("ok");
    }

    @Test
    void parallelLoginsLeaveOneWorkingToken() {
        List<Tokens> tokens = Race.of(32, caller -> (caller % 2 == 0 ? sessions : other).login(ANN));

        assertThat(check(tokens.toArray(Tokens[]::new)))
                .containsOnly("ok", "session_replaced")
                .containsOnlyOnce("ok");
    }

    @Test
    void parallelLoginsAtARefusingLimitAdmitAsManyAsAllowed() {
        configure(() -> {
            setup.maxSessions = 3;
            setup.refuseAtLimit = true;
        });

        List<String> outcomes = Race.of(32, caller -> outcome(() -> (caller % 2 == 0 ? sessions : other).login(ANN)));

        assertThat(Set.copyOf(outcomes)).containsOnly("ok", "session_limit");
        assertThat(outcomes).filteredOn("ok"::equals).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void randomConcurrentCallsNeverExceedTheLimitOrReviveASession(int limit) {
        configure(() -> {
            setup.maxSessions = limit;
            setup.refresh = true;
        });

        new Crowd(List.of(sessions, other), limit).run(/* seed= */ limit, /* callsEach= */ 100);

        assertThat(setup.events.stream().filter(event -> event.type() != SessionEvent.Type.LOGIN))
                .map(SessionEvent::sessionId)
                .isNotEmpty()
                .doesNotHaveDuplicates();
    }
}
