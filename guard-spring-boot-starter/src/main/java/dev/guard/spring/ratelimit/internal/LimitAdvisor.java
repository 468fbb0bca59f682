package dev.guard.spring.ratelimit.internal;

import dev.guard.GuardException;
import dev.guard.ratelimit.Quota;
import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.internal.aop.AsyncResults;
import dev.guard.spring.internal.aop.CallOutcome;
import dev.guard.spring.internal.aop.GuardAdvisor;
import dev.guard.spring.internal.expression.Call;
import dev.guard.spring.internal.request.RequestView;
import dev.guard.spring.internal.request.ResponseView;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** Applies {@code @RateLimiter}, outside the gate and the transaction. */
@SuppressWarnings("serial")
public final class LimitAdvisor extends GuardAdvisor {

    private static final Pointcut POINTCUT = new StaticMethodMatcherPointcut() {
        @Override
        public boolean matches(Method method, Class<?> beanClass) {
            Class<?> type = ClassUtils.getUserClass(beanClass);
            return !LimitAnnotations.on(AnnotationScanner.implementation(method, type), type)
                    .isEmpty();
        }
    };

    private final transient Supplier<Rules> rules;
    private final transient Supplier<Enforcer> enforcer;
    private final transient Supplier<Optional<DeferredCalls>> deferred;

    /** Advisors are made before other beans may be, so the collaborators come later. */
    public LimitAdvisor(Supplier<Rules> rules, Supplier<Enforcer> enforcer, ObjectProvider<DeferredCalls> deferred) {
        super(POINTCUT, CheckOrder.RATE_LIMITER);
        this.rules = rules;
        this.enforcer = enforcer;
        this.deferred = SingletonSupplier.of(() -> Optional.ofNullable(deferred.getIfAvailable()));
    }

    @Override
    protected @Nullable Object aroundCall(ProxyMethodInvocation call, RequestView request) throws Throwable {
        Class<?> beanClass = Objects.requireNonNull(call.getThis()).getClass();
        MethodRules limits = rules.get().on(call.getMethod(), beanClass);
        DeferredCalls later = deferred.get().orElse(null);
        if (later != null && later.defers(call.getMethod())) {
            return later.defer(
                    call,
                    limits,
                    request,
                    (laterCall, laterRequest, charged, rest) ->
                            proceed(laterCall, laterRequest.response(), charged, rest, true));
        }
        ResponseView response = request.response();
        return proceed(call, response, admit(limits, call, request), call::proceed, response.isNonBlocking());
    }

    private @Nullable Object proceed(
            ProxyMethodInvocation call,
            ResponseView response,
            Enforcer.Charged charged,
            CallOutcome.Work rest,
            boolean nonBlocking)
            throws Throwable {
        Consumer<List<Quota>> refund =
                nonBlocking ? quotas -> enforcer.get().refundAsync(quotas, response) : enforcer.get()::refund;
        Consumer<List<Quota>> succeeded =
                nonBlocking ? quotas -> enforcer.get().succeededAsync(quotas, response) : enforcer.get()::succeeded;
        boolean countsFailures = !charged.onlyIfFailed().isEmpty();
        Runnable onSuccess =
                countsFailures ? onSuccess(() -> succeeded.accept(charged.onlyIfFailed()), call, response) : () -> {};
        CallOutcome outcome = new CallOutcome(
                call.getMethod(), countsFailures ? AsyncResults.ALL : AsyncResults.NONE, response, ended -> {
                    if (ended.succeeded()) {
                        onSuccess.run();
                    } else if (ended.mustWaitInLine() || (ended.wasTurnedAway() && hasInnerHalf(call))) {
                        refund.accept(charged.all());
                    }
                });
        setInnerHalf(call, body -> outcome.aroundBody(body::proceed));
        return outcome.aroundCall(rest);
    }

    private Enforcer.Charged admit(MethodRules limits, ProxyMethodInvocation call, RequestView request) {
        try {
            return enforcer.get()
                    .admit(limits.rules(), new Call(call.getArguments(), request), limits.isRequestMapping());
        } catch (GuardException refusal) {
            throw refusing(refusal, call, request);
        }
    }

    /** A view, an advice or {@code @ResponseStatus} may set a handler's status later, so its response must succeed too. */
    private static Runnable onSuccess(Runnable refund, ProxyMethodInvocation call, ResponseView response) {
        if (!response.isAnsweredBy(
                call.getMethod(), Objects.requireNonNull(call.getThis()).getClass())) {
            return refund;
        }
        AtomicBoolean oneHasSucceeded = new AtomicBoolean();
        Runnable refundAfterBoth = () -> {
            if (oneHasSucceeded.getAndSet(true)) {
                refund.run();
            }
        };
        response.onSuccess(refundAfterBoth);
        return refundAfterBoth;
    }
}
