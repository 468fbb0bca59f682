package dev.guard.spring.internal.aop;

import dev.guard.spring.internal.request.EndListener;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Follows a {@code Mono}, a {@code Flux}, or any other type that Spring can adapt to them. A Kotlin suspend function is
 * one too: inside a proxy, Spring turns it into a {@code Mono}. Loaded only where Reactor is present.
 */
final class ReactiveResults {

    private static final ReactiveAdapterRegistry ADAPTERS = ReactiveAdapterRegistry.getSharedInstance();

    private ReactiveResults() {}

    static boolean isReactive(Object result) {
        return ADAPTERS.getAdapter(result.getClass()) != null;
    }

    /** A subscriber that cancels, as after a timeout or a disconnect, leaves the end in doubt. */
    static Object follow(Object result, EndListener listener) {
        ReactiveAdapter adapter = Objects.requireNonNull(ADAPTERS.getAdapter(result.getClass()));
        Flux<Object> work = announcingItsStart(adapter.toPublisher(result), listener);
        Thread caller = Thread.currentThread();
        Function<Throwable, Mono<Object>> onError = error -> blocking(caller, () -> {
                    listener.failed(error);
                    return null;
                })
                .then(Mono.error(error));
        Flux<Object> reporting = work.onErrorResume(onError);
        Mono<Object> onEmpty = blocking(caller, () -> listener.gave(null));
        if (adapter.isMultiValue()) {
            return adapter.fromPublisher(reporting.concatWith(onEmpty));
        }
        return adapter.fromPublisher(reporting
                .singleOrEmpty()
                .map(value -> blocking(caller, () -> listener.gave(value)))
                .defaultIfEmpty(onEmpty)
                .flatMap(Function.identity()));
    }

    /** Subscribing runs the work on the subscriber's thread, up to the first point at which it has to wait. */
    private static Flux<Object> announcingItsStart(Publisher<Object> work, EndListener listener) {
        return Flux.defer(() -> {
            Runnable leave = listener.starting();
            AtomicBoolean ended = new AtomicBoolean();
            Runnable onCancel = () -> {
                if (!ended.get()) {
                    listener.abandoned();
                }
            };
            return new Flux<Object>() {
                @Override
                public void subscribe(CoreSubscriber<? super Object> subscriber) {
                    try {
                        Flux.from(work)
                                .doOnTerminate(() -> ended.set(true))
                                .doOnCancel(onCancel)
                                .subscribe(subscriber);
                    } finally {
                        leave.run();
                    }
                }
            };
        });
    }

    /**
     * The listener may wait for Redis or the database. That is fine on the caller's thread, which has done so already,
     * but any other may be an event loop. The signal waits for the listener, so that a retry finds the token returned.
     */
    private static Mono<Object> blocking(Thread caller, Callable<@Nullable Object> report) {
        Mono<Object> reported = Mono.fromCallable(report);
        return Mono.defer(() ->
                Thread.currentThread().equals(caller) ? reported : reported.subscribeOn(Schedulers.boundedElastic()));
    }
}
