package dev.guard.spring.internal.aop;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.support.MissedPoll;
import dev.guard.spring.internal.request.EndListener;
import dev.guard.spring.internal.request.ResponseView;
import java.lang.reflect.Method;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Decides how one call of an annotated method ended, for every feature.
 *
 * <p>It looks from two sides. From outside it sees what the caller gets. From inside, next to the method's body, it
 * sees each try before any other advice can retry it or hide its error, as Spring Retry's {@code @Recover} does. Either
 * side may end later than the method returns. The listener is called once, when both have ended. If one of them never
 * does, the outcome is in doubt and the listener is not called: a guess then stays charged, and a token stays sold.
 */
public final class CallOutcome {

    /** The rest of a call. */
    public interface Work {
        @Nullable
        Object run() throws Throwable;
    }

    private final Method method;
    private final AsyncResults awaited;
    private final ResponseView response;
    private final Consumer<CallOutcome> listener;

    private @Nullable Ending call;
    private @Nullable Ending lastTry;
    private int tries;
    private boolean decided;
    private volatile boolean rolledBack;
    private boolean callInDoubt;
    private boolean lastTryInDoubt;
    private volatile Runnable onDoubt = () -> {};

    public CallOutcome(Method method, AsyncResults awaited, ResponseView response, Consumer<CallOutcome> listener) {
        this.method = method;
        this.awaited = awaited;
        this.response = response;
        this.listener = listener;
    }

    /** Whether a method of this return type always ends in doubt, because its result calls nobody back. */
    public static boolean isHiddenBy(Class<?> returnType) {
        return Future.class.isAssignableFrom(returnType) && !CompletionStage.class.isAssignableFrom(returnType);
    }

    /**
     * Says what to run, perhaps more than once, when the call is over for its caller and the outcome is in doubt. It must not
     * block. A result that nobody runs gives no such sign.
     */
    public void whenInDoubt(Runnable action) {
        onDoubt = action;
    }

    /** Runs the whole call, with all the advice that stands between the two sides. */
    public @Nullable Object aroundCall(Work rest) throws Throwable {
        return watch(
                rest,
                () -> CallOutcome::nothingToUndo,
                ending -> ended(() -> call = ending),
                () -> ended(() -> callInDoubt = true));
    }

    /**
     * Runs one try of the method's body.
     *
     * @param onLaterStart prepares a thread on which the result's work starts, and returns how to undo that
     */
    public @Nullable Object aroundBody(Work body, Supplier<Runnable> onLaterStart) throws Throwable {
        int thisTry = nextTry();
        Supplier<Runnable> onStart = () -> {
            restarted(thisTry);
            return onLaterStart.get();
        };
        return watch(
                body,
                onStart,
                ending -> ended(() -> lastTry = thisTry == tries ? ending : lastTry),
                () -> ended(() -> lastTryInDoubt |= thisTry == tries));
    }

    public @Nullable Object aroundBody(Work body) throws Throwable {
        return aroundBody(body, () -> CallOutcome::nothingToUndo);
    }

    /** Notes whether the transaction that this try runs in, on any database, is rolled back. */
    public void watchTransaction() {
        rolledBack = false;
        if (TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCompletion(int status) {
                    rolledBack = status == STATUS_ROLLED_BACK;
                }
            });
        }
    }

    private @Nullable Object watch(Work work, Supplier<Runnable> onStart, Consumer<Ending> onEnd, Runnable onAbandoned)
            throws Throwable {
        Object result;
        try {
            result = work.run();
        } catch (Throwable error) {
            onEnd.accept(Ending.threw(error));
            throw error;
        }
        return new ResultWatcher(new ResultWatcher.Settings(awaited, response, onStart, onEnd, onAbandoned), method)
                .watch(result);
    }

    private static void nothingToUndo() {}

    private synchronized int nextTry() {
        lastTry = null;
        lastTryInDoubt = false;
        return ++tries;
    }

    private synchronized void restarted(int thisTry) {
        if (thisTry == tries && !decided) {
            lastTry = null;
            lastTryInDoubt = false;
        }
    }

    private void ended(Runnable record) {
        boolean known;
        boolean inDoubt;
        synchronized (this) {
            if (decided) {
                return;
            }
            record.run();
            decided = call != null && (tries == 0 || lastTry != null);
            known = decided;
            inDoubt = callInDoubt || (call != null && lastTryInDoubt);
        }
        if (known) {
            listener.accept(this);
        } else if (inDoubt) {
            onDoubt.run();
        }
    }

    /** Whether neither the method nor the call around it had an error or an error status. */
    public synchronized boolean succeeded() {
        return call != null && call.isSuccess() && (lastTry == null || lastTry.isSuccess());
    }

    /**
     * The error that says that the method's work had no effect; null if there is none. An error that came after the body
     * had ended well, as from {@code @PostAuthorize}, undoes nothing, unless a {@linkplain #watchTransaction watched}
     * transaction has rolled back.
     */
    public synchronized @Nullable Throwable errorOfTheWork() {
        if (lastTry != null && lastTry.error() != null) {
            return lastTry.error();
        }
        Throwable error = call == null ? null : call.error();
        return rolledBack ? error : null;
    }

    /**
     * Whether the call failed in a way that leaves nothing done. A timeout does not, since the other side may have done the
     * work. Nor does an error after the body, such as a commit that got no answer.
     *
     * @param bodyIsWatched whether {@link #aroundBody} would have seen the method run
     */
    public synchronized boolean hadNoEffect(boolean bodyIsWatched) {
        if (call == null || succeeded()) {
            return false;
        } else if (tries == 0 && bodyIsWatched) {
            return true;
        }
        Throwable error = tries == 0 ? call.error() : errorOfTheWork();
        return error != null
                ? !EndListener.isGivingUp(error)
                : call.errorStatus() || (lastTry != null && lastTry.errorStatus());
    }

    /**
     * Whether some advice turned the call away before the method, as an application's own authorization does. A busy
     * database does not count, and nor does a gate or a limit: those are what a limit is there to protect.
     */
    public synchronized boolean wasTurnedAway() {
        if (tries > 0 || call == null || call.isSuccess()) {
            return false;
        }
        return call.error() instanceof GuardException refusal
                ? refusal.status() <= Refusal.FORBIDDEN.status()
                : !isDatabaseError(call.error());
    }

    /**
     * Whether a gate, on this method or in one that it called, has given the caller a place in its line, or could not reach
     * that line. The caller is told to repeat the call, and must not be limited for obeying.
     */
    public synchronized boolean mustWaitInLine() {
        return call != null && saysToWaitInLine(call.error());
    }

    /** As {@link #mustWaitInLine}, for an error that comes after the call has returned. */
    public static boolean saysToWaitInLine(@Nullable Throwable error) {
        return error instanceof GuardException refusal
                && (refusal.refusal() == Refusal.GATE_WAITING
                        || refusal.refusal() == Refusal.GATE_ROOM_FULL
                        || refusal.getCause() instanceof MissedPoll);
    }

    private static boolean isDatabaseError(@Nullable Throwable error) {
        return error instanceof TransactionException || error instanceof DataAccessException;
    }
}
