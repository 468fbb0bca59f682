package dev.guard.spring.ratelimit.internal;

import dev.guard.ratelimit.Decision;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.Quota;
import dev.guard.spring.internal.aop.CallOutcome;
import dev.guard.spring.internal.aop.CallWatcher;
import dev.guard.spring.internal.aop.Interest;
import dev.guard.spring.internal.request.RequestView;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/** What an admitted call has paid, and which of it comes back once the call has ended. */
public final class Settlement {
    private final Enforcer enforcer;
    private final List<Quota> paid;
    private final RequestView request;
    private final boolean async;

    /** @param async whether the call was admitted without blocking */
    Settlement(Enforcer enforcer, List<Quota> paid, RequestView request, boolean async) {
        this.enforcer = enforcer;
        this.paid = paid;
        this.request = request;
        this.async = async;
    }

    /** The most that any of the limits wants to know. A calendar quota looks out for a gate's refusal. */
    public Interest interest() {
        Interest most = Interest.ADMISSION;
        for (Quota quota : paid) {
            Limit limit = quota.charge().limit();
            if (limit.failuresOnly()) {
                return Interest.SUCCESS;
            } else if (limit.successesOnly() || limit.resetsEach().isPresent()) {
                most = Interest.EFFECT;
            }
        }
        return most;
    }

    /** For limits on a method. */
    void settleCall(CallOutcome ended) {
        if (ended.mustWaitInLine() || ended.wasTurnedAway()) {
            refundAll();
        } else {
            settle(ended);
        }
    }

    /** For limits on a path. */
    public void settleWhenAnswered() {
        Interest interest = interest();
        if (interest != Interest.ADMISSION) {
            CallWatcher.watchRequest(enforcer.results(), interest, request, this::settle);
        }
    }

    public void refundAll() {
        refund(limit -> true);
    }

    private void settle(CallOutcome ended) {
        if (!ended.succeeded()) {
            refund(limit -> isOwed(limit, ended));
        } else if (interest() == Interest.SUCCESS) {
            Decision decision = Decision.of(paid);
            if (mustNotBlock()) {
                sendAfter(enforcer.asyncLimiter().succeeded(decision));
            } else {
                enforcer.limiter().succeeded(decision);
            }
        }
    }

    private static boolean isOwed(Limit limit, CallOutcome failed) {
        if (limit.failuresOnly()) {
            return failed.wasNoWrongGuess() || limit.ignores(failed.error());
        }
        return (limit.successesOnly() && failed.hadNoEffect())
                || (limit.resetsEach().isPresent() && failed.wasRefusedByAGate());
    }

    private void refund(Predicate<Limit> owed) {
        List<Quota> quotas =
                paid.stream().filter(quota -> owed.test(quota.charge().limit())).toList();
        if (quotas.isEmpty()) {
            return;
        }
        if (mustNotBlock()) {
            sendAfter(enforcer.asyncLimiter().refund(Decision.of(quotas)));
        } else {
            enforcer.limiter().refund(Decision.of(quotas));
        }
    }

    /** The response then waits for a refund, in place of the thread. */
    private boolean mustNotBlock() {
        return async || request.response().isNonBlocking();
    }

    private void sendAfter(CompletableFuture<?> refund) {
        request.response().sendAfter(refund.whenComplete((done, failure) -> {
            if (failure != null) {
                LoggerFactory.getLogger(Settlement.class).error("A refund failed, so its tokens stay spent", failure);
            }
        }));
    }
}
