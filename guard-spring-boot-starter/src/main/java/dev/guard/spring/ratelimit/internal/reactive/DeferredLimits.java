package dev.guard.spring.ratelimit.internal.reactive;

import dev.guard.duplicates.internal.Lease;
import dev.guard.spring.internal.aop.CallWatcher;
import dev.guard.spring.internal.aop.Coroutines;
import dev.guard.spring.internal.aop.CurrentRequest;
import dev.guard.spring.internal.aop.Errors;
import dev.guard.spring.internal.aop.Interest;
import dev.guard.spring.internal.expression.Call;
import dev.guard.spring.internal.reactive.BlockingAdvice;
import dev.guard.spring.internal.reactive.Waits;
import dev.guard.spring.internal.request.RequestView;
import dev.guard.spring.ratelimit.internal.DeferredCalls;
import dev.guard.spring.ratelimit.internal.DuplicateRules;
import dev.guard.spring.ratelimit.internal.Enforcer;
import dev.guard.spring.ratelimit.internal.MethodRules;
import dev.guard.spring.ratelimit.internal.Rules;
import dev.guard.spring.ratelimit.internal.Settlement;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.reactivestreams.Publisher;
import org.slf4j.LoggerFactory;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.util.ClassUtils;
import org.springframework.web.method.HandlerMethod;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Applies {@code @RateLimiter} and {@code @RejectDuplicates} to a {@code Mono}, a {@code Flux}, a Kotlin {@code Flow} or a suspend function. */
final class DeferredLimits implements DeferredCalls, BlockingAdvice {
    private static final String FLOW = "kotlinx.coroutines.flow.Flow";
    private static final ReactiveAdapterRegistry ADAPTERS = ReactiveAdapterRegistry.getSharedInstance();

    private final Rules rules;
    private final DuplicateRules duplicates;
    private final Enforcer enforcer;
    private final Map<Method, Optional<ReactiveAdapter>> adapters = new ConcurrentHashMap<>();
    private final Set<Method> blockedALoop = ConcurrentHashMap.newKeySet();

    DeferredLimits(Rules rules, DuplicateRules duplicates, Enforcer enforcer) {
        this.duplicates = duplicates;
        this.rules = rules;
        this.enforcer = enforcer;
    }

    @Override
    public boolean isOn(HandlerMethod handler) {
        Method method = handler.getMethod();
        Class<?> type = AopUtils.getTargetClass(handler.getBean());
        return (!rules.on(method, type).rules().isEmpty()
                        || duplicates.on(method, type).isPresent())
                && !canDefer(method);
    }

    @Override
    public boolean defers(Method method) {
        if (canDefer(method)) {
            return true;
        }
        // Start-up cannot tell which thread will make a call. The call's result is right, but other requests wait.
        if (Schedulers.isInNonBlockingThread() && blockedALoop.add(method)) {
            LoggerFactory.getLogger(DeferredLimits.class)
                    .warn(
                            "{} blocks an event loop while it waits for Redis. Return a Mono or a Flux, or call it on"
                                    + " Schedulers.boundedElastic().",
                            ClassUtils.getQualifiedMethodName(method));
        }
        return false;
    }

    private boolean canDefer(Method method) {
        return adapterOf(method).isPresent();
    }

    private Optional<ReactiveAdapter> adapterOf(Method method) {
        return adapters.computeIfAbsent(method, DeferredLimits::findAdapter);
    }

    /** Inside a proxy, Spring runs a suspend function as a {@code Mono}, or as a {@code Flux} if it returns a flow. */
    private static Optional<ReactiveAdapter> findAdapter(Method method) {
        Class<?> type = new MethodParameter(method, -1).getParameterType();
        boolean flow = type.getName().equals(FLOW);
        if (KotlinDetector.isSuspendingFunction(method)) {
            return Optional.ofNullable(ADAPTERS.getAdapter(flow ? Flux.class : Mono.class))
                    .filter(adapter -> Coroutines.areSupportedBySpring());
        }
        return flow || type == Mono.class || type == Flux.class || type == Publisher.class
                ? Optional.ofNullable(ADAPTERS.getAdapter(type))
                : Optional.empty();
    }

    @Override
    public Object defer(ProxyMethodInvocation call, MethodRules limits, RequestView caller, Rest<Settlement> rest) {
        return forEachSubscriber(
                call,
                caller,
                request -> Waits.of(() -> enforcer.admitAsync(
                                limits.rules(), new Call(call.getArguments(), request), limits.isRequestMapping()))
                        .map(Supplier::get)
                        .map(paid -> invoke(call, request, paid, rest, result -> refundingWaiters(result, paid))));
    }

    @Override
    public Object deferUntilLeased(
            ProxyMethodInvocation call,
            RequestView caller,
            Function<RequestView, CompletableFuture<Lease>> begin,
            Rest<Lease> rest) {
        return forEachSubscriber(call, caller, request -> {
            CompletableFuture<Lease> begun = begin.apply(request);
            AtomicBoolean taken = new AtomicBoolean();
            return Waits.of(() -> begun)
                    .filter(lease -> !taken.getAndSet(true))
                    .map(lease -> invoke(call, request, lease, rest, UnaryOperator.identity()))
                    .doFinally(signal -> {
                        if (!taken.getAndSet(true)) {
                            var unused = begun.thenCompose(Lease::release);
                        }
                    });
        });
    }

    private Object forEachSubscriber(
            ProxyMethodInvocation call,
            RequestView caller,
            Function<RequestView, Mono<Publisher<Object>>> admitAndInvoke) {
        ReactiveAdapter adapter = adapterOf(call.getMethod()).orElseThrow();
        Mono<Publisher<Object>> result = Mono.deferContextual(context -> admitAndInvoke.apply(
                context.<RequestView>getOrEmpty(RequestView.class).orElse(caller)));
        return adapter.fromPublisher(
                adapter.isMultiValue() ? result.flatMapMany(Function.identity()) : result.flatMap(Mono::from));
    }

    private <T> Publisher<Object> invoke(
            ProxyMethodInvocation original,
            RequestView request,
            T admitted,
            Rest<T> rest,
            UnaryOperator<Publisher<Object>> onResult) {
        ProxyMethodInvocation call = (ProxyMethodInvocation) original.invocableClone();
        ReactiveAdapter adapter = adapterOf(call.getMethod()).orElseThrow();
        CurrentRequest.carry(request, call);
        // An aspect further in finds its join point on the thread, and the thread that made the call has moved on.
        CallWatcher.Work proceed = () -> ExposeInvocationInterceptor.INSTANCE.invoke(call);
        try {
            Object value = CurrentRequest.runAs(request, () -> rest.run(call, request, admitted, proceed));
            // An advice further in, such as a cache, may answer for a suspend function with the value itself.
            return adapter.getReactiveType().isInstance(value)
                    ? onResult.apply(adapter.toPublisher(value))
                    : Mono.justOrEmpty(value);
        } catch (Throwable error) {
            return Mono.error(error);
        }
    }

    /** A plain limit does not follow its call's result, but must still not charge for a place in a gate's line. */
    private static Publisher<Object> refundingWaiters(Publisher<Object> result, Settlement paid) {
        if (paid.interest() != Interest.ADMISSION) {
            return result;
        }
        Predicate<Throwable> waits = Errors::saysToWaitInLine;
        return result instanceof Mono<Object> one
                ? one.doOnError(waits, error -> paid.refundAll())
                : Flux.from(result).doOnError(waits, error -> paid.refundAll());
    }
}
