package dev.guard.spring.internal.aop;

import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.request.RequestView;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.util.function.SingletonSupplier;

/**
 * Applies one annotation in two halves. The outer half has its place in {@link CheckOrder}. The inner half stands next to
 * the method, inside any transaction, retry or fallback. No order sorts after the transaction's advisor, so {@link
 * InnerHalves} appends it to each proxy that got the outer one.
 */
@SuppressWarnings("serial")
public abstract class GuardAdvisor extends DefaultPointcutAdvisor implements BeanFactoryAware {

    private final String attribute = getClass().getName();
    private final transient Advisor innerHalf;
    private transient @Nullable Supplier<ResultJudge> judge;

    protected GuardAdvisor(Pointcut pointcut, CheckOrder order) {
        setPointcut(pointcut);
        setOrder(order.value());
        setAdvice((MethodInterceptor) call -> outside((ProxyMethodInvocation) call));
        innerHalf =
                new DefaultPointcutAdvisor(pointcut, (MethodInterceptor) call -> inside((ProxyMethodInvocation) call));
    }

    @Override
    public final void setBeanFactory(BeanFactory beans) {
        judge = SingletonSupplier.of(() -> ResultJudge.of(beans));
    }

    /** The outer half. It proceeds through {@link #follow}, or calls {@link #setInnerHalf} first. */
    protected abstract @Nullable Object aroundCall(ProxyMethodInvocation call, RequestView request) throws Throwable;

    /** Runs the rest of a call, and tells the listener how it ended. */
    protected final @Nullable Object follow(
            ProxyMethodInvocation call,
            RequestView request,
            Interest interest,
            CallWatcher.Work rest,
            Consumer<CallOutcome> listener)
            throws Throwable {
        CallWatcher watcher = watcherOf(call, request, interest, listener);
        setInnerHalf(call, body -> watcher.aroundBody((ProxyMethodInvocation) body));
        return watcher.aroundCall(rest);
    }

    protected final CallWatcher watcherOf(
            ProxyMethodInvocation call, RequestView request, Interest interest, Consumer<CallOutcome> listener) {
        return new CallWatcher(
                Objects.requireNonNull(judge).get(), interest, call, () -> hasInnerHalf(call), request, listener);
    }

    /** Says what runs around each try of this call's body. */
    protected final void setInnerHalf(ProxyMethodInvocation call, MethodInterceptor aroundBody) {
        call.setUserAttribute(attribute, aroundBody);
    }

    /** False for a bean that was created before {@link InnerHalves}, because a post-processor depends on it. */
    protected final boolean hasInnerHalf(ProxyMethodInvocation call) {
        return call.getProxy() instanceof Advised proxy && proxy.indexOf(innerHalf) >= 0;
    }

    Advisor innerHalf() {
        return innerHalf;
    }

    static List<GuardAdvisor> allOn(Advised proxy) {
        return Arrays.stream(proxy.getAdvisors())
                .filter(GuardAdvisor.class::isInstance)
                .map(GuardAdvisor.class::cast)
                .toList();
    }

    private @Nullable Object outside(ProxyMethodInvocation call) throws Throwable {
        RequestView caller = AdvisorOrder.callerOf(call);
        if (caller != null) {
            return CurrentRequest.runAs(caller, () -> aroundCall(call, caller));
        }
        RequestView request = CurrentRequest.get();
        CurrentRequest.carry(request, call);
        return aroundCall(call, request);
    }

    private @Nullable Object inside(ProxyMethodInvocation call) throws Throwable {
        return call.getUserAttribute(attribute) instanceof MethodInterceptor aroundBody
                ? aroundBody.invoke(call)
                : call.proceed();
    }
}
