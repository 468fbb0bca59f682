package dev.guard.spring.internal.aop;

import dev.guard.spring.internal.aop.Ending.Kind;
import dev.guard.spring.internal.aop.MethodTransaction.State;
import dev.guard.spring.internal.request.Answer;
import dev.guard.spring.internal.request.RequestView;
import dev.guard.spring.internal.request.ResponseView;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * Follows one call of an annotated method to its {@link CallOutcome}.
 *
 * <p>It looks from two sides. From outside it sees what the caller gets. From inside, next to the method's body, it sees each
 * try before any other advice can retry it or hide its error, as Spring Retry's {@code @Recover} does. Either side may end
 * later than the method returns. The listener is called once, when both have ended. For a result that nobody runs, it never is.
 */
public final class CallWatcher {

    /** The rest of a call. */
    public interface Work {
        @Nullable
        Object run() throws Throwable;
    }

    private final ResultJudge judge;
    private final Interest interest;
    private final Method method;
    private final Class<?> beanClass;
    private final BooleanSupplier bodyIsWatched;
    private final ResponseView response;
    private final Consumer<CallOutcome> listener;
    private final CallNotes notes = CallNotes.ofANewCall();

    /** A later result may log in on a thread that knows only the request. */
    private final CallNotes requestNotes;

    private final @Nullable CompletableFuture<?> earlierLogin;

    /** An error status that was there before the call, as on an error page, says nothing of its work. */
    private final boolean hadErrorStatus;

    private @Nullable Ending call;
    private @Nullable Ending lastTry;
    private MethodTransaction transaction = MethodTransaction.NONE;
    private int tries;
    private boolean decided;

    CallWatcher(
            ResultJudge judge,
            Interest interest,
            ProxyMethodInvocation invocation,
            BooleanSupplier bodyIsWatched,
            RequestView request,
            Consumer<CallOutcome> listener) {
        this.judge = judge;
        this.interest = interest;
        this.method = invocation.getMethod();
        this.beanClass = Objects.requireNonNull(invocation.getThis()).getClass();
        this.bodyIsWatched = bodyIsWatched;
        this.response = request.response();
        this.hadErrorStatus = interest != Interest.ADMISSION && Answer.isError(response.status());
        this.requestNotes = interest == Interest.SUCCESS ? CallNotes.of(request) : notes;
        this.earlierLogin = requestNotes.login;
        this.listener = interest == Interest.SUCCESS && response.isAnsweredBy(method, beanClass)
                ? awaitingTheResponse(listener)
                : listener;
    }

    /** Follows a whole request, for a limit on its path. The listener is not called if the request's end is not seen. */
    public static void watchRequest(
            ResultJudge judge, Interest interest, RequestView request, Consumer<CallOutcome> listener) {
        CallNotes notes = CallNotes.of(request);
        request.response().onEnd(end -> {
            Throwable error = end.error();
            Ending ending = error != null
                    ? Ending.threw(error)
                    : judge.judge(end.result(), end.status(), interest, end::handlerIs);
            listener.accept(new CallOutcome(ending, ending, false, State.NONE, notes, notes.login));
        });
    }

    /** A view, an advice or {@code @ResponseStatus} may set a handler's status later, so a success waits for the response. */
    private Consumer<CallOutcome> awaitingTheResponse(Consumer<CallOutcome> listener) {
        CompletableFuture<ResponseView.End> answered = new CompletableFuture<>();
        response.onEnd(answered::complete);
        return outcome -> {
            if (!outcome.succeeded()) {
                listener.accept(outcome);
                return;
            }
            var unused = answered.thenAccept(end -> {
                if (end.error() == null
                        && !Answer.isError(end.status())
                        && (!Answer.isRedirect(end.status()) || outcome.explainsARedirect())) {
                    listener.accept(outcome);
                }
            });
        };
    }

    /** Runs the whole call, with all the advice that stands between the two sides. */
    public @Nullable Object aroundCall(Work rest) throws Throwable {
        return watch(rest, () -> () -> {}, ending -> update(() -> call = ending));
    }

    /** Runs one try of the method's body. */
    public @Nullable Object aroundBody(ProxyMethodInvocation body) throws Throwable {
        return aroundBody(body, body::proceed, () -> () -> {});
    }

    /**
     * As {@link #aroundBody(ProxyMethodInvocation)}, where more than the body belongs to the try.
     *
     * @param onLaterStart prepares a thread on which the result's work starts, and returns how to undo that
     */
    public @Nullable Object aroundBody(ProxyMethodInvocation body, Work work, Supplier<Runnable> onLaterStart)
            throws Throwable {
        int thisTry = nextTry();
        Consumer<@Nullable Ending> setEnding = ending -> update(() -> lastTry = thisTry == tries ? ending : lastTry);
        if (interest == Interest.ADMISSION) {
            return watch(work, onLaterStart, setEnding);
        }
        Supplier<Runnable> onStart = () -> {
            setEnding.accept(null);
            Runnable undo = onLaterStart.get();
            Runnable leave = notes.enter();
            return () -> {
                leave.run();
                undo.run();
            };
        };
        notes.carry(body);
        Runnable leave = notes.enter();
        try {
            return watch(work, onStart, setEnding);
        } finally {
            leave.run();
        }
    }

    /** Whether the latest try has just returned a result that reports a failure. */
    public synchronized boolean tryReturnedAFailure() {
        return lastTry != null && lastTry.isReturnedFailure();
    }

    private synchronized int nextTry() {
        lastTry = null;
        if (interest != Interest.ADMISSION && transaction.state() != State.COMMITTED) {
            transaction = MethodTransaction.current(() -> update(() -> {}));
        }
        return ++tries;
    }

    private @Nullable Object watch(Work work, Supplier<Runnable> onStart, Consumer<Ending> onEnd) throws Throwable {
        Object result;
        try {
            result = work.run();
        } catch (Throwable error) {
            onEnd.accept(Ending.threw(error));
            throw error;
        }
        if (interest == Interest.ADMISSION) {
            onEnd.accept(judge(result));
            return result;
        }
        var settings = new ResultWatcher.Settings(this::judge, !response.isNonBlocking(), onStart, onEnd);
        return new ResultWatcher(settings, method).watch(result);
    }

    private Ending judge(@Nullable Object result) {
        int status = hadErrorStatus ? Answer.OK : response.status();
        Ending ending = judge.judge(result, status, interest, test -> test.test(method, beanClass));
        return hadErrorStatus && !ending.isFailure() ? Ending.of(Kind.IN_DOUBT) : ending;
    }

    private void update(Runnable change) {
        CallOutcome outcome;
        synchronized (this) {
            if (decided) {
                return;
            }
            change.run();
            outcome = outcome();
            decided = outcome != null;
        }
        if (outcome != null) {
            listener.accept(outcome);
        }
    }

    /** Null while it is too early to tell. */
    @SuppressWarnings("ReferenceEquality") // a login is known by its future
    private @Nullable CallOutcome outcome() {
        if (call == null) {
            return null;
        }
        Ending work = tries == 0 || call.kind() == Kind.ABANDONED ? call : lastTry;
        State state = transaction.state();
        // The caller's transaction may yet commit the work of a call that has only returned its failure.
        if (work == null || (state == State.OPEN && work.isReturnedFailure())) {
            return null;
        }
        CompletableFuture<?> login = requestNotes.login == earlierLogin ? notes.login : requestNotes.login;
        boolean skipped = tries == 0 && !call.isSuccess() && bodyIsWatched.getAsBoolean();
        return new CallOutcome(call, work, skipped, state, notes, login);
    }
}
