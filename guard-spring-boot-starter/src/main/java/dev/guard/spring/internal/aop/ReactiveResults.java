package dev.guard.spring.internal.aop;

import dev.guard.spring.internal.request.EndListener;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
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
    static Object follow(Object result, ResultWatcher listener) {
        ReactiveAdapter adapter = Objects.requireNonNull(ADAPTERS.getAdapter(result.getClass()));
        Flux<Object> work = announcingItsStart(adapter.toPublisher(result), listener);
        Thread caller = Thread.currentThread();
        Function<Throwable, Mono<Object>> onError = error -> report(listener, caller, () -> {
                    listener.failed(error);
                    return null;
                })
                .then(Mono.error(error));
        Flux<Object> reporting = work.onErrorResume(onError);
        if (adapter.isMultiValue()) {
            return adapter.fromPublisher(Flux.defer(() -> {
                AtomicReference<@Nullable Ending> soFar = new AtomicReference<>();
                return reporting
                        .doOnNext(value -> soFar.set(listener.emitted(value, soFar.get())))
                        .concatWith(report(listener, caller, () -> {
                            Ending ofTheValues = soFar.get();
                            if (ofTheValues == null) {
                                listener.gave(null);
                            } else {
                                listener.end(ofTheValues);
                            }
                            return null;
                        }));
            }));
        }
        return adapter.fromPublisher(reporting
                .singleOrEmpty()
                .map(value -> report(listener, caller, () -> listener.gave(value)))
                .defaultIfEmpty(report(listener, caller, () -> listener.gave(null)))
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

    /** The signal waits for the listener, so that a retry finds the token returned. */
    private static Mono<Object> report(ResultWatcher listener, Thread caller, Callable<@Nullable Object> report) {
        Mono<Object> reported = Mono.fromCallable(report);
        return Mono.defer(
                () -> listener.mayReportHere(caller) ? reported : reported.subscribeOn(Schedulers.boundedElastic()));
    }
}
