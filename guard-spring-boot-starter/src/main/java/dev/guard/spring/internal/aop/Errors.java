package dev.guard.spring.internal.aop;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.support.Causes;
import dev.guard.internal.support.MissedPoll;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.TransactionException;

/** Says what an error means for the call that it ended. Causes count, since applications and frameworks wrap errors. */
public final class Errors {
    /** By name, since their libraries are optional. */
    private static final Set<String> NO_CONNECTION = Set.of(
            "java.net.http.HttpConnectTimeoutException",
            "org.apache.hc.client5.http.ConnectTimeoutException",
            "org.apache.http.conn.ConnectTimeoutException",
            "org.springframework.jdbc.CannotGetJdbcConnectionException",
            "org.springframework.data.redis.RedisConnectionFailureException");

    private static final Set<String> TIMEOUTS = Set.of(
            "java.net.http.HttpTimeoutException",
            "java.sql.SQLTimeoutException",
            "io.netty.handler.timeout.TimeoutException",
            "org.springframework.dao.QueryTimeoutException");

    private Errors() {}

    /** Whether it only says that someone stopped waiting. The work may still have had its effect. */
    static boolean isGivingUp(Throwable error) {
        return !neverConnected(error)
                && Causes.of(error)
                        .anyMatch(cause -> cause instanceof TimeoutException
                                || cause instanceof CancellationException
                                || cause instanceof InterruptedException
                                || cause instanceof InterruptedIOException
                                || isOneOf(TIMEOUTS, cause));
    }

    /** A pool may hand out a connection to a database that has just gone down, so a broken one counts too. */
    static boolean isFailureToConnect(@Nullable Throwable error) {
        return error != null
                && (neverConnected(error)
                        || isRefusal(error, refusal -> refusal == Refusal.STORE_UNAVAILABLE)
                        || (!isGivingUp(error) && Causes.of(error).anyMatch(Errors::isBrokenSqlConnection)));
    }

    private static boolean neverConnected(Throwable error) {
        return Causes.of(error)
                .anyMatch(cause -> cause instanceof ConnectException
                        || cause instanceof NoRouteToHostException
                        || cause instanceof UnknownHostException
                        || cause instanceof CannotCreateTransactionException
                        || isOneOf(NO_CONNECTION, cause));
    }

    /** Class 08 is the standard's for connections, and 57P PostgreSQL's for a shutdown. A pool's timeout has no state. */
    private static boolean isBrokenSqlConnection(Throwable error) {
        if (!(error instanceof SQLException sql)) {
            return false;
        }
        String state = sql.getSQLState();
        return state == null
                ? sql instanceof SQLTransientConnectionException
                : state.startsWith("08") || state.startsWith("57P");
    }

    static boolean isDatabaseError(@Nullable Throwable error) {
        return error instanceof TransactionException || error instanceof DataAccessException;
    }

    static boolean isRefusalOfALogin(@Nullable Throwable error) {
        return isRefusal(error, refusal -> refusal == Refusal.ACCOUNT_BANNED || refusal == Refusal.SESSION_LIMIT);
    }

    public static boolean isRefusalOfAGate(@Nullable Throwable error) {
        return isRefusal(error, refusal -> refusal.code().startsWith("gate_"));
    }

    /**
     * Whether a gate has given the caller a place in its line, or could not reach that line. The caller is told to repeat
     * the call, and must not be limited for obeying.
     */
    public static boolean saysToWaitInLine(@Nullable Throwable error) {
        return error instanceof GuardException refusal
                && (refusal.refusal() == Refusal.GATE_WAITING
                        || refusal.refusal() == Refusal.GATE_ROOM_FULL
                        || refusal.getCause() instanceof MissedPoll);
    }

    private static boolean isRefusal(@Nullable Throwable error, Predicate<Refusal> which) {
        return Causes.find(error, GuardException.class)
                .map(GuardException::refusal)
                .filter(which)
                .isPresent();
    }

    private static boolean isOneOf(Set<String> classNames, Throwable error) {
        return Stream.<Class<?>>iterate(error.getClass(), Objects::nonNull, Class::getSuperclass)
                .anyMatch(type -> classNames.contains(type.getName()));
    }
}
