package dev.guard.spring.ratelimit.internal;

import dev.guard.duplicates.internal.Lease;
import dev.guard.spring.internal.aop.CallWatcher;
import dev.guard.spring.internal.request.RequestView;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** Lets an annotation wait for Redis inside a method's result, without blocking. Only a WebFlux application has this bean. */
public interface DeferredCalls {

    /** The rest of a call that has been admitted, with what it paid or holds. */
    interface Rest<T> {
        @Nullable
        Object run(ProxyMethodInvocation call, RequestView request, T admitted, CallWatcher.Work proceed)
                throws Throwable;
    }

    /**
     * Whether the method's result starts its work only when it is subscribed to, and carries a Reactor context. If not,
     * the caller's thread is about to wait for Redis.
     */
    boolean defers(Method method);

    /**
     * A result that, for each subscriber, charges the limits and then calls the method.
     *
     * @param caller the request to go by if the subscriber's context has none
     */
    Object defer(ProxyMethodInvocation call, MethodRules limits, RequestView caller, Rest<Settlement> rest);

    /** As {@link #defer}, for a lease. It is released if the subscriber leaves before the method is called. */
    Object deferUntilLeased(
            ProxyMethodInvocation call,
            RequestView caller,
            Function<RequestView, CompletableFuture<Lease>> begin,
            Rest<Lease> rest);
}
