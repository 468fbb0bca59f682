package dev.guard.spring.gate.internal;

import dev.guard.gate.internal.sale.BuyersWait;
import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.aop.GuardAdvisor;
import dev.guard.spring.internal.aop.Interest;
import dev.guard.spring.internal.request.RequestView;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** Applies {@code @SeckillGate} in two halves, one on each side of the transaction. */
@SuppressWarnings("serial")
final class GateAdvisor extends GuardAdvisor {

    private final transient Supplier<GatedMethods> methods;
    private final transient Supplier<GateServices> services;

    /** Advisors are made before other beans may be, so the collaborators come later. */
    GateAdvisor(Supplier<GatedMethods> methods, Supplier<GateServices> services) {
        super(GatedMethods.POINTCUT, CheckOrder.SECKILL_GATE);
        this.methods = methods;
        this.services = services;
    }

    @Override
    protected @Nullable Object aroundCall(ProxyMethodInvocation call, RequestView request) throws Throwable {
        Class<?> beanClass = Objects.requireNonNull(call.getThis()).getClass();
        if (!hasInnerHalf(call)) {
            throw new SetupException(
                    beanClass.getSimpleName() + " was created too early for @SeckillGate to confirm its sales.",
                    "Have the BeanPostProcessor that depends on it ask for it lazily.");
        }
        try (BuyersWait wait = services.get().beginWait(call.getMethod(), beanClass)) {
            Purchase purchase = new Purchase(
                    services.get(),
                    methods.get().on(call.getMethod(), beanClass),
                    call,
                    request,
                    wait,
                    listener -> watcherOf(call, request, Interest.EFFECT, listener));
            setInnerHalf(call, body -> purchase.aroundBody((ProxyMethodInvocation) body));
            return purchase.aroundTransaction(call);
        }
    }
}
