package dev.guard.spring.internal.reactive;

import dev.guard.spring.internal.request.HandlerMethods;
import dev.guard.spring.internal.request.ResponseView;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.reactive.DispatchExceptionHandler;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** A WebFlux response, as the rules see it. It acts just before the response is sent, when status and headers are final. */
public final class ExchangeResponse implements ResponseView {
    private final ServerWebExchange exchange;
    private final Map<String, String> exposedHeaders = new ConcurrentHashMap<>();
    private final Queue<Consumer<End>> onEnd = new ConcurrentLinkedQueue<>();
    private final Queue<CompletableFuture<?>> pending = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean watching = new AtomicBoolean();
    private final AtomicInteger dispatches = new AtomicInteger();
    private volatile @Nullable Object handler;
    private volatile @Nullable Throwable error;
    private volatile Supplier<@Nullable Object> result = () -> null;

    ExchangeResponse(ServerWebExchange exchange) {
        this.exchange = exchange;
    }

    void dispatchBegan(Object chosen) {
        dispatches.incrementAndGet();
        handler = chosen;
    }

    /** Notes the handler that a refused request was meant for, whose controller may have its own way to answer. */
    public void expectHandler(Object expected) {
        handler = expected;
    }

    /** Notes an exception, which an exception handler may yet answer with status 200. */
    public void markFailed(Throwable thrown) {
        if (error == null) {
            error = thrown;
        }
    }

    /** Returns the handler's result, or an equal one that shows its value here, if anything waits for the request's end. */
    HandlerResult watch(HandlerResult handled) {
        if (onEnd.isEmpty() || error != null) {
            return handled;
        }
        Object value = noting(handled.getReturnValue());
        HandlerResult copy = new HandlerResult(
                handled.getHandler(), value, handled.getReturnTypeSource(), handled.getBindingContext());
        DispatchExceptionHandler onError = handled.getExceptionHandler();
        return onError == null ? copy : copy.setExceptionHandler(onError);
    }

    private @Nullable Object noting(@Nullable Object value) {
        if (value instanceof Mono<?> later) {
            return later.doOnNext(this::note);
        } else if (value instanceof CompletableFuture<?> later) {
            result = () -> later.isCompletedExceptionally() ? null : later.getNow(null);
        } else {
            note(value);
        }
        return value;
    }

    private void note(@Nullable Object value) {
        result = () -> value;
    }

    int dispatches() {
        return dispatches.get();
    }

    /** Null while it is not known. */
    public @Nullable Object handler() {
        return handler;
    }

    @Override
    public void setExposedHeaders(Map<String, String> headers) {
        exposedHeaders.putAll(headers);
        watch();
    }

    @Override
    public int status() {
        HttpStatusCode status = exchange.getResponse().getStatusCode();
        return status == null ? NONE.status() : status.value();
    }

    @Override
    public void onEnd(Consumer<End> action) {
        onEnd.add(action);
        watch();
    }

    @Override
    public boolean isNonBlocking() {
        return true;
    }

    @Override
    public void sendAfter(CompletableFuture<?> work) {
        // A stream that goes on for hours must not collect these.
        pending.removeIf(CompletableFuture::isDone);
        pending.add(work);
        watch();
    }

    @Override
    public boolean isAnsweredBy(Method method, Class<?> beanClass) {
        return !exchange.getResponse().isCommitted() && HandlerMethods.runs(handler, method, beanClass);
    }

    private void watch() {
        if (!exchange.getResponse().isCommitted() && !watching.getAndSet(true)) {
            exchange.getResponse().beforeCommit(this::finish);
        }
    }

    /** Waiting here for a refund means that the client's next request sees it. */
    private Mono<Void> finish() {
        addExposedHeaders(exchange.getResponse().getHeaders());
        End end = new End(status(), handler, result.get(), error);
        for (Consumer<End> action = onEnd.poll(); action != null; action = onEnd.poll()) {
            action.accept(end);
        }
        return pending.isEmpty()
                ? Mono.empty()
                : Waits.of(() -> CompletableFuture.allOf(pending.toArray(CompletableFuture<?>[]::new)))
                        .onErrorComplete();
    }

    /** A header that the handler has set stays, and so does one from the service behind a gateway. */
    private void addExposedHeaders(HttpHeaders headers) {
        exposedHeaders.forEach((name, value) -> {
            if (headers.getFirst(name) == null) {
                headers.set(name, value);
            }
        });
        if (!exposedHeaders.isEmpty() && exchange.getRequest().getHeaders().getOrigin() != null) {
            headers.add(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, String.join(", ", exposedHeaders.keySet()));
        }
    }
}
