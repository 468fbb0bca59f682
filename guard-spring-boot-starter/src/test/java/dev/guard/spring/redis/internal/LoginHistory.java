package dev.guard.spring.redis.internal;

import static java.util.stream.Collectors.joining;

import dev.guard.session.Tokens;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What was asked about one user and what was answered, and the judge of those answers. It knows nothing of how Guard works.
 *
 * <p>A change binds the calls that begin after it was acknowledged. Calls that overlap may be ordered either way. A change that
 * got 503 binds nothing, but it may explain an answer.
 */
final class LoginHistory {
    static final String OK = "ok";
    static final String UNKNOWN = "store_unavailable";
    static final String BANNED = "account_banned";
    static final String NONE = "none";

    enum Kind {
        /** Its value is the first of the roles and of the data {@code a}. */
        LOGIN,
        LOGOUT,
        KICK_ONE,
        KICK_OTHERS,
        KICK,
        /** Its value is the length in days, or {@link #NONE} for an unban. */
        BAN,
        ROLES,
        DATA_A,
        DATA_B,
        /** Its value is the role and the two data, with spaces between them. */
        CHECK,
        READ_BAN
    }

    /** Times are in microseconds. A call that got 503 ends when Redis can no longer run it. */
    record Call(Kind kind, int node, @Nullable Tokens session, String value, String outcome, long start, long end) {
        boolean isOk() {
            return outcome.equals(OK);
        }

        boolean mayHaveRun() {
            return isOk() || outcome.equals(UNKNOWN);
        }

        boolean precedes(Call other) {
            return end < other.start;
        }

        boolean isAbout(Call other) {
            return Objects.equals(session, other.session);
        }

        @Override
        public String toString() {
            String id = session == null ? "" : session.sessionId().substring(0, 6);
            return "%8.1f %8.1f  node %d %s %s %s -> %s"
                    .formatted(start / 1e3, end / 1e3, node, kind, id, value, outcome);
        }
    }

    /** From {@code start} on, Redis may lack any login that was made between {@code safeUntil} and {@code end}. */
    record Gap(UnsteadyRedis.Loss loss, long safeUntil, long start, long end) {
        @Override
        public String toString() {
            return "%8.1f %8.1f  REDIS: %s, loses what came after %.1f"
                    .formatted(start / 1e3, end / 1e3, loss, safeUntil / 1e3);
        }
    }

    private final String user;
    private final int maxSessions;
    private final List<Call> changes = new CopyOnWriteArrayList<>();
    private final List<Call> reads = new CopyOnWriteArrayList<>();

    LoginHistory(String user, int maxSessions) {
        this.user = user;
        this.maxSessions = maxSessions;
    }

    void add(Call call) {
        if (call.kind != Kind.CHECK && call.kind != Kind.READ_BAN) {
            changes.add(call);
        } else if (!call.outcome.equals(UNKNOWN)) {
            reads.add(call);
        }
    }

    /** Every session that a login gave, oldest first. */
    List<Tokens> sessions() {
        return changes.stream()
                .filter(call -> call.kind == Kind.LOGIN && call.isOk())
                .map(Call::session)
                .toList();
    }

    /** The first answer that no order of the calls explains, with the timeline that led to it. */
    Optional<String> firstWrongAnswer(List<Gap> gaps) {
        return Stream.concat(reads.stream(), changes.stream())
                .sorted(Comparator.comparingLong(Call::start))
                .flatMap(call -> faultOf(call, gaps).map(fault -> report(fault, call, gaps)).stream())
                .findFirst();
    }

    private Optional<String> faultOf(Call call, List<Gap> gaps) {
        if (call.outcome.equals(BANNED) && bansSeenBy(call).allMatch(NONE::equals)) {
            return Optional.of("an unban was undone");
        }
        if (call.kind == Kind.LOGIN && call.isOk() && bansSeenBy(call).noneMatch(NONE::equals)) {
            return Optional.of("a banned user logged in");
        }
        if (call.kind == Kind.READ_BAN && bansSeenBy(call).noneMatch(call.value::equals)) {
            return Optional.of("a ban or an unban was undone");
        }
        return call.kind == Kind.CHECK ? faultOfCheck(call, gaps) : Optional.empty();
    }

    private Optional<String> faultOfCheck(Call check, List<Gap> gaps) {
        Call login = changes.stream()
                .filter(call -> call.kind == Kind.LOGIN && call.isAbout(check))
                .findFirst()
                .orElseThrow();
        if (!check.isOk()) {
            return mayHaveEnded(login, check) || mayBeLost(login, check, gaps)
                    ? Optional.empty()
                    : Optional.of("a session that nothing ended was refused");
        }
        if (changes.stream()
                .anyMatch(call -> call.isOk() && login.precedes(call) && call.precedes(check) && ends(call, login))) {
            return Optional.of("an ended session passed");
        }
        String[] seen = check.value.split(" ", -1);
        boolean current = valuesSeenBy(check, Kind.ROLES, login, login.value).anyMatch(seen[0]::equals)
                && valuesSeenBy(check, Kind.DATA_A, login, login.value).anyMatch(seen[1]::equals)
                && valuesSeenBy(check, Kind.DATA_B, login, NONE).anyMatch(seen[2]::equals);
        return current ? Optional.empty() : Optional.of("a session had the wrong roles or data");
    }

    /** Whether the call ends the session of a login that came before it. */
    private boolean ends(Call call, Call login) {
        return switch (call.kind) {
            case LOGIN -> maxSessions == 1 && !call.isAbout(login);
            case LOGOUT, KICK_ONE -> call.isAbout(login);
            case KICK_OTHERS -> !call.isAbout(login);
            case KICK -> true;
            case BAN -> !call.value.equals(NONE);
            default -> false;
        };
    }

    private boolean mayHaveEnded(Call login, Call check) {
        List<Call> between = changes.stream()
                .filter(call -> call.mayHaveRun() && !call.precedes(login) && !check.precedes(call))
                .toList();
        long laterLogins = between.stream()
                .filter(call -> call.kind == Kind.LOGIN && !call.isAbout(login))
                .count();
        return laterLogins >= maxSessions || between.stream().anyMatch(call -> ends(call, login));
    }

    private static boolean mayBeLost(Call login, Call check, List<Gap> gaps) {
        return gaps.stream()
                .anyMatch(gap -> login.end > gap.safeUntil && login.start < gap.end && check.end > gap.start);
    }

    private Stream<String> bansSeenBy(Call read) {
        return valuesSeenBy(read, Kind.BAN, null, NONE);
    }

    /**
     * The values that a read may find: each that was set in time, unless an acknowledged change surely came between it and
     * the read.
     *
     * @param login what set the first value; null if that was always there
     */
    private Stream<String> valuesSeenBy(Call read, Kind kind, @Nullable Call login, String first) {
        List<Call> possible = changes.stream()
                .filter(call -> call.kind == kind && call.mayHaveRun() && !read.precedes(call))
                .filter(call -> login == null || !call.precedes(login))
                .toList();
        List<Call> sure = possible.stream()
                .filter(call -> call.isOk() && call.precedes(read) && (login == null || login.precedes(call)))
                .toList();
        Predicate<Call> stands = call -> sure.stream().noneMatch(call::precedes);
        return Stream.concat(
                sure.isEmpty() ? Stream.of(first) : Stream.empty(),
                possible.stream().filter(stands).map(Call::value));
    }

    private String report(String fault, Call wrong, List<Gap> gaps) {
        Stream<Call> before = changes.stream().filter(call -> !wrong.precedes(call) && !call.equals(wrong));
        return Stream.concat(before, gaps.stream().filter(gap -> gap.start < wrong.end))
                .map(Object::toString)
                .sorted()
                .collect(joining("\n", user + ": " + fault + ". Start and end in ms:\n", "\n" + wrong + "   WRONG"));
    }
}
