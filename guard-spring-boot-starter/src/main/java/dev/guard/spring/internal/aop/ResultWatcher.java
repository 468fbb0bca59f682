package dev.guard.spring.internal.aop;

import dev.guard.spring.internal.request.EndListener;
import dev.guard.spring.internal.request.ResponseView;
import dev.guard.spring.internal.servlet.MvcResults;
import java.lang.reflect.Method;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;
import org.springframework.web.ErrorResponse;

/**
 * Tells how the work behind a method's result ends. It goes by the result's own class, since the declared type may be {@code Object}. Each
 * kind of result that ends later is followed in its own way, and a value inside one is judged like a result.
 */
final class ResultWatcher implements EndListener {

    private static final boolean WEB = isPresent("org.springframework.http.ResponseEntity");
    private static final boolean MVC = isPresent("org.springframework.web.servlet.DispatcherServlet");
    private static final boolean REACTOR = isPresent("reactor.core.publisher.Flux");

    /**
     * What the watchers of a result and of the values inside it share.
     *
     * @param onStart see {@link EndListener#starting}
     * @param onEnd never called for work whose end is in doubt
     * @param onDoubt called in its place, where there is a sign that the end will stay in doubt
     */
    record Settings(
            AsyncResults awaited,
            ResponseView response,
            Supplier<Runnable> onStart,
            Consumer<Ending> onEnd,
            Runnable onDoubt) {}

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

    private static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, ResultWatcher.class.getClassLoader());
    }

    /** Returns what the method's caller gets: the result, or a result of the same type that reports its end. */
    @Nullable
    Object watch(@Nullable Object result) {
        if (result == null || !endsLater(result)) {
            end(Ending.returned(hasErrorStatus(result) || settings.response().hasErrorStatus()));
            return result;
        }
        if (MVC) {
            requestGaveUp = MvcResults.watchRequest(this).orElse(requestGaveUp);
        }
        Object watched = follow(result);
        // A method may declare its own subclass of Callable or Mono. Nothing can stand in for that, so it stays in
        // doubt.
        return declaredType.get().toClass().isInstance(watched) ? watched : result;
    }

    private boolean endsLater(@Nullable Object result) {
        AsyncResults awaited = settings.awaited();
        if (result == null || awaited == AsyncResults.NONE) {
            return false;
        }
        if (result instanceof Future || result instanceof CompletionStage) {
            return awaited == AsyncResults.ALL;
        }
        if (WEB && result instanceof ResponseEntity<?> entity) {
            return !(awaited == AsyncResults.ALL && hasErrorStatus(entity)) && endsLater(entity.getBody());
        }
        return result instanceof Callable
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
            followStage(stage);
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

    @SuppressWarnings("FutureReturnValueIgnored") // the caller has the stage itself
    private void followStage(CompletionStage<?> stage) {
        Thread caller = Thread.currentThread();
        // The listener may wait for Redis, and whatever completes the stage may be an event loop.
        Executor blocking = task -> {
            if (Thread.currentThread().equals(caller)) {
                task.run();
            } else {
                CompletableFuture.runAsync(task);
            }
        };
        stage.whenCompleteAsync(
                (value, error) -> {
                    if (error == null) {
                        gave(value);
                    } else {
                        failed(error);
                    }
                },
                blocking);
    }

    /** A plain {@code Future} calls nobody back, so one that is still running stays in doubt. */
    private void endIfDone(Future<?> future) {
        try {
            if (future.isDone() && !future.isCancelled()) {
                gave(future.get());
            }
        } catch (ExecutionException failure) {
            failed(failure);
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

    private static boolean hasErrorStatus(@Nullable Object result) {
        if (WEB && result instanceof ResponseEntity<?> entity) {
            return entity.getStatusCode().isError();
        }
        return (WEB && (result instanceof ProblemDetail || result instanceof ErrorResponse))
                || (MVC && MvcResults.hasErrorStatus(result));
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
        if (EndListener.isGivingUp(error)) {
            abandoned();
        } else {
            end(Ending.threw(error));
        }
    }

    @Override
    public void abandoned() {
        settings.onDoubt().run();
    }

    private void end(Ending ending) {
        if (requestGaveUp.getAsBoolean()) {
            abandoned();
        } else {
            settings.onEnd().accept(ending);
        }
    }
}
