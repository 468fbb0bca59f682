package dev.guard.spring.internal.aop;

import static dev.guard.spring.internal.aop.ResultJudge.MVC;
import static dev.guard.spring.internal.aop.ResultJudge.WEB;

import dev.guard.internal.support.Futures;
import dev.guard.internal.support.Workers;
import dev.guard.spring.internal.aop.Ending.Kind;
import dev.guard.spring.internal.request.EndListener;
import dev.guard.spring.internal.servlet.MvcResults;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.http.ResponseEntity;

/**
 * Tells how the work behind a method's result ends. It goes by the result's own class, since the declared type may be {@code Object}. Each
 * kind of result that ends later is followed in its own way, and a value inside one is judged like a result.
 */
final class ResultWatcher implements EndListener {

    private static final boolean REACTOR = ResultJudge.isPresent("reactor.core.publisher.Flux");
    private static final Workers WORKERS = new Workers("guard-endings");

    /**
     * What the watchers of a result and of the values inside it share.
     *
     * @param listenerBlocks whether {@code onEnd} may wait for Redis or the database, and so must stay off an event loop
     * @param onStart see {@link EndListener#starting}
     */
    record Settings(
            Function<@Nullable Object, Ending> judge,
            boolean listenerBlocks,
            Supplier<Runnable> onStart,
            Consumer<Ending> onEnd) {}

    private final Settings settings;
    private final Supplier<ResolvableType> declaredType;
    private volatile BooleanSupplier requestGaveUp;

    ResultWatcher(Settings settings, Method method) {
        this(settings, () -> ResolvableType.forType(method.getGenericReturnType()), () -> false);
    }

    private ResultWatcher(Settings settings, Supplier<ResolvableType> declaredType, BooleanSupplier requestGaveUp) {
        this.settings = settings;
        this.declaredType = declaredType;
        this.requestGaveUp = requestGaveUp;
    }

    /** Returns what the method's caller gets: the result, or a result of the same type that reports its end. */
    @Nullable
    Object watch(@Nullable Object result) {
        if (result == null || !endsLater(result)) {
            end(settings.judge().apply(result));
            return result;
        }
        if (MVC) {
            requestGaveUp = MvcResults.watchRequest(this).orElse(requestGaveUp);
        }
        Object watched = follow(result);
        // A method may declare its own subclass of Callable or Mono. Nothing can replace that, so it stays in doubt.
        return declaredType.get().toClass().isInstance(watched) ? watched : result;
    }

    private static boolean endsLater(@Nullable Object result) {
        if (result == null) {
            return false;
        } else if (WEB && result instanceof ResponseEntity<?> entity) {
            return !entity.getStatusCode().isError() && endsLater(entity.getBody());
        }
        return result instanceof Future
                || result instanceof CompletionStage
                || result instanceof Callable
                || isSuspendedCoroutine(result)
                || (MVC && MvcResults.endsLater(result))
                || (REACTOR && ReactiveResults.isReactive(result));
    }

    /** Without kotlinx-coroutines-reactor, Spring hands on this marker and not a {@code Mono}, and the end is unseen. */
    private static boolean isSuspendedCoroutine(Object result) {
        return result instanceof Enum<?> constant && constant.name().equals("COROUTINE_SUSPENDED");
    }

    private Object follow(Object result) {
        if (result instanceof CompletionStage<?> stage) {
            return followStage(stage);
        } else if (result instanceof Future<?> future) {
            endIfDone(future);
        } else if (REACTOR && ReactiveResults.isReactive(result)) {
            // Before Callable, which many a Mono implements too.
            return ReactiveResults.follow(result, this);
        } else if (result instanceof Callable<?> task) {
            return (Callable<?>) () -> call(task);
        } else if (WEB && result instanceof ResponseEntity<?> entity) {
            return ResponseEntity.status(entity.getStatusCode())
                    .headers(entity.getHeaders())
                    .body(gave(entity.getBody()));
        } else if (MVC && MvcResults.endsLater(result)) {
            return MvcResults.follow(result, this);
        }
        return result;
    }

    /**
     * Returns a future that ends once the listener has run, so that a retry finds the token returned. To cancel or complete it
     * does the same to the method's own. Nothing can stand in for any other class of stage.
     */
    @SuppressWarnings({"FutureReturnValueIgnored", "unchecked"})
    private Object followStage(CompletionStage<?> stage) {
        Thread caller = Thread.currentThread();
        CompletableFuture<@Nullable Object> reported = new CompletableFuture<>();
        stage.whenComplete((value, error) -> {
            if (reported.isDone()) {
                // The caller has ended it, as with completeOnTimeout, and the method's work may go on.
                abandoned();
                return;
            }
            Supplier<@Nullable Object> report = () -> gave(error == null ? value : Futures.causeOf(error));
            CompletableFuture<@Nullable Object> told = mayReportHere(caller)
                    ? CompletableFuture.supplyAsync(report, Runnable::run)
                    : WORKERS.submit(report);
            told.whenComplete((passedOn, untold) -> {
                if (untold != null) {
                    abandoned();
                }
                complete(reported, untold == null ? passedOn : value, error);
            });
        });
        if (stage.getClass() != CompletableFuture.class) {
            return stage;
        }
        reported.whenComplete((value, error) -> complete((CompletableFuture<@Nullable Object>) stage, value, error));
        return reported;
    }

    private static void complete(
            CompletableFuture<@Nullable Object> future, @Nullable Object value, @Nullable Throwable error) {
        if (error == null) {
            future.complete(value);
        } else {
            future.completeExceptionally(error);
        }
    }

    /** The caller's thread has waited for Redis already, but any other may be an event loop. */
    boolean mayReportHere(Thread caller) {
        return !settings.listenerBlocks() || Thread.currentThread().equals(caller);
    }

    /** Judges one of a stream's values, together with those before it. */
    Ending emitted(Object value, @Nullable Ending soFar) {
        Ending own = settings.judge().apply(value);
        return soFar == null ? own : soFar.with(own);
    }

    /** A plain {@code Future} calls nobody back, so one that is still running stays in doubt. */
    private void endIfDone(Future<?> future) {
        try {
            if (future.isDone() && !future.isCancelled()) {
                gave(future.get());
            }
        } catch (ExecutionException failure) {
            failed(Objects.requireNonNullElse(failure.getCause(), failure));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private @Nullable Object call(Callable<?> task) throws Exception {
        Runnable leave = starting();
        Object value;
        try {
            value = task.call();
        } catch (Throwable error) {
            failed(error);
            throw error;
        } finally {
            leave.run();
        }
        return gave(value);
    }

    @Override
    public Runnable starting() {
        return settings.onStart().get();
    }

    @Override
    public @Nullable Object gave(@Nullable Object value) {
        if (value instanceof Throwable error) {
            // Spring MVC treats it as thrown.
            failed(error);
            return value;
        }
        return new ResultWatcher(settings, () -> declaredType.get().getGeneric(0), requestGaveUp).watch(value);
    }

    @Override
    public void failed(Throwable error) {
        end(Ending.threw(error));
    }

    @Override
    public void abandoned() {
        end(Ending.of(Kind.ABANDONED));
    }

    void end(Ending ending) {
        settings.onEnd().accept(requestGaveUp.getAsBoolean() ? Ending.of(Kind.ABANDONED) : ending);
    }
}
