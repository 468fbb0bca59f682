package dev.guard.spring.redis.internal;

import static dev.guard.spring.redis.internal.LoginHistory.NONE;
import static dev.guard.spring.redis.internal.LoginHistory.OK;
import static dev.guard.spring.redis.internal.LoginHistory.UNKNOWN;
import static dev.guard.spring.redis.internal.Topology.until;

import dev.guard.GuardException;
import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.session.Tokens;
import dev.guard.spring.redis.internal.LoginHistory.Call;
import dev.guard.spring.redis.internal.LoginHistory.Gap;
import dev.guard.spring.redis.internal.LoginHistory.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One seed: a few users, on whom each node makes random calls. A seed fixes each node's choices, but not their timing. */
final class LoginRace {
    static final Duration TIMEOUT = Duration.ofSeconds(1);

    /** A kind that is named more often is chosen more often. */
    private static final List<Kind> CHANGES = List.of(
            Kind.LOGIN,
            Kind.LOGIN,
            Kind.LOGIN,
            Kind.LOGIN,
            Kind.LOGIN,
            Kind.LOGOUT,
            Kind.LOGOUT,
            Kind.KICK_ONE,
            Kind.KICK_OTHERS,
            Kind.KICK,
            Kind.BAN,
            Kind.BAN,
            Kind.BAN,
            Kind.ROLES,
            Kind.ROLES,
            Kind.DATA_A,
            Kind.DATA_B);

    private record User(String account, String id, LoginHistory history) {}

    private final int seed;
    private final List<Node> nodes;
    private final LongSupplier micros;
    private final List<User> users;
    private final List<SplittableRandom> choices;
    private final double phase;
    private final double shareOfChanges;
    private final AtomicInteger values = new AtomicInteger();

    /** Logs each user in. The last one is a bystander, who is only checked. */
    LoginRace(int seed, List<Node> nodes, LongSupplier micros) {
        SplittableRandom random = new SplittableRandom(seed);
        this.seed = seed;
        this.nodes = nodes;
        this.micros = micros;
        this.choices = nodes.stream().map(node -> random.split()).toList();
        this.phase = random.nextDouble();
        // Where changes are few, none hides that an earlier one was undone. Where they are many, they overlap.
        this.shareOfChanges = random.nextDouble(0.1, 0.6);
        this.users = List.of(
                user(Sessions.DEFAULT_ACCOUNT, "ann"),
                user("staff", "ann"),
                user(random.nextBoolean() ? "staff" : Sessions.DEFAULT_ACCOUNT, "bob"),
                user(Sessions.DEFAULT_ACCOUNT, "bystander"));
        for (User user : users) {
            untilAnswered(random.nextInt(nodes.size()), user, Kind.LOGIN, null, nextValue());
        }
    }

    private User user(String account, String name) {
        String id = name + "-" + seed;
        int maxSessions = account.equals("staff") ? 2 : 1;
        return new User(account, id, new LoginHistory("seed " + seed + ", " + account + " " + id, maxSessions));
    }

    /** One random call on this node. Calls begin on a beat that all nodes share, so that they overlap. */
    void step(int node, Duration beat) {
        SplittableRandom random = choices.get(node);
        long beatNanos = beat.toNanos();
        LockSupport.parkNanos(beatNanos - Math.floorMod(System.nanoTime() + (long) (phase * beatNanos), beatNanos));
        boolean changes = random.nextDouble() < shareOfChanges;
        User user = users.get(random.nextInt(changes ? users.size() - 1 : users.size()));
        List<Tokens> sessions = user.history.sessions();
        double age = Math.pow(random.nextDouble(), 2); // Recent sessions are chosen more often.
        Tokens session = sessions.get(sessions.size() - 1 - (int) (age * sessions.size()));
        Kind kind = changes
                ? CHANGES.get(random.nextInt(CHANGES.size()))
                : random.nextInt(6) == 0 ? Kind.READ_BAN : Kind.CHECK;
        boolean removes = random.nextInt(3) < (kind == Kind.BAN ? 2 : 1);
        switch (kind) {
            case LOGIN, ROLES -> call(node, user, kind, null, nextValue());
            case BAN, DATA_A, DATA_B -> call(node, user, kind, null, removes ? NONE : nextValue());
            case KICK, READ_BAN -> call(node, user, kind, null, "");
            default -> call(node, user, kind, session, "");
        }
    }

    /** Asks this node about every session and ban, until it has answered. */
    void readAll(int node) {
        for (User user : users) {
            untilAnswered(node, user, Kind.READ_BAN, null, "");
            user.history.sessions().forEach(session -> untilAnswered(node, user, Kind.CHECK, session, ""));
        }
    }

    List<String> wrongAnswers(List<Gap> gaps) {
        return users.stream()
                .flatMap(user -> user.history.firstWrongAnswer(gaps).stream())
                .toList();
    }

    private String nextValue() {
        return Integer.toString(values.incrementAndGet());
    }

    private void untilAnswered(int node, User user, Kind kind, @Nullable Tokens session, String value) {
        if (call(node, user, kind, session, value).equals(UNKNOWN)) {
            until(() -> !call(node, user, kind, session, value).equals(UNKNOWN));
        }
    }

    private String call(int node, User user, Kind kind, @Nullable Tokens given, String value) {
        Sessions sessions = nodes.get(node).sessions().forAccount(user.account);
        Tokens session = given;
        String found = value;
        String outcome = OK;
        long start = micros.getAsLong();
        try {
            switch (kind) {
                case LOGIN ->
                    session = sessions.login(Login.of(user.id).roles(value).data("a", value));
                case CHECK -> found = describe(sessions.authenticate(session.accessToken()));
                case READ_BAN ->
                    found = sessions.bannedUntil(user.id)
                            .map(LoginRace::daysUntil)
                            .orElse(NONE);
                default -> change(sessions, user, kind, session, value);
            }
        } catch (GuardException refusal) {
            outcome = refusal.code();
        }
        long end = micros.getAsLong();
        if (outcome.equals(UNKNOWN)) {
            end = Math.max(end, start + TIMEOUT.toMillis() * 1000);
        }
        user.history.add(new Call(kind, node, session, found, outcome, start, end));
        return outcome;
    }

    private static void change(Sessions sessions, User user, Kind kind, @Nullable Tokens session, String value) {
        switch (kind) {
            case LOGOUT -> sessions.logout(GuardUser.of(user.account, Login.of(user.id), session.sessionId()));
            case KICK_OTHERS -> sessions.kickOthers(GuardUser.of(user.account, Login.of(user.id), session.sessionId()));
            case KICK_ONE -> sessions.kick(user.id, session.sessionId());
            case KICK -> sessions.kick(user.id);
            case BAN -> {
                if (value.equals(NONE)) {
                    sessions.unban(user.id);
                } else {
                    sessions.ban(user.id, Duration.ofDays(Integer.parseInt(value)));
                }
            }
            case ROLES -> sessions.setRoles(user.id, List.of(value));
            case DATA_A, DATA_B ->
                sessions.setData(user.id, kind == Kind.DATA_A ? "a" : "b", value.equals(NONE) ? null : value);
            default -> throw new IllegalArgumentException(kind.name());
        }
    }

    private static String describe(GuardUser user) {
        return String.join(
                " ",
                String.join(",", user.roles()),
                Objects.requireNonNullElse(user.data("a"), NONE),
                Objects.requireNonNullElse(user.data("b"), NONE));
    }

    private static String daysUntil(Instant end) {
        return Long.toString(Duration.between(Instant.now(), end).plusHours(12).toDays());
    }
}
