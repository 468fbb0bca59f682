package dev.guard.spring.ratelimit.internal;

import dev.guard.GuardException;
import dev.guard.ratelimit.AsyncTokenBuckets;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.Decision;
import dev.guard.ratelimit.Quota;
import dev.guard.ratelimit.internal.Limiter;
import dev.guard.spring.internal.aop.ResultJudge;
import dev.guard.spring.internal.expression.Call;
import dev.guard.spring.internal.request.RequestView;
import dev.guard.spring.ratelimit.internal.RateLimitProperties.Headers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/** Charges a call to its limits, all in one decision. */
public final class Enforcer {
    /** What a call has to pay, and the rule behind each bucket. */
    private record Bill(List<Charge> charges, Map<String, Rule> byBucket) {}

    private final Supplier<Limiter> buckets;
    private final Supplier<AsyncTokenBuckets> asyncBuckets;
    private final ResolvedLimits limits;
    private final Headers headers;
    private final ResultJudge results;

    /** @param newLimiter called once, on first use, since an application with no limits needs no store */
    public Enforcer(Supplier<Limiter> newLimiter, ResolvedLimits limits, Headers headers, ResultJudge results) {
        this.buckets = SingletonSupplier.of(newLimiter);
        this.asyncBuckets = SingletonSupplier.of(() -> limiter().async());
        this.limits = limits;
        this.headers = headers;
        this.results = results;
    }

    /** The limiter itself. The public bean may be a proxy round it, or a test's mock. */
    public Limiter limiter() {
        return buckets.get();
    }

    public AsyncTokenBuckets asyncLimiter() {
        return asyncBuckets.get();
    }

    ResultJudge results() {
        return results;
    }

    ResolvedLimits limits() {
        return limits;
    }

    /**
     * Charges a call to all the limits that apply to it, or to none.
     *
     * @param oncePerRequest whether these limits stand on a route, which one request may be dispatched to again
     * @throws GuardException if the call is refused
     */
    public Settlement admit(List<Rule> rules, Call call, boolean oncePerRequest) {
        Bill bill = billFor(rules, call, oncePerRequest);
        return bill.charges().isEmpty()
                ? settlementOf(List.of(), call, false)
                : settlementOf(judge(buckets.get().tryAcquire(bill.charges()), bill.byBucket(), call), call, false);
    }

    /**
     * As {@link #admit}, without blocking. The future gives the last step, which sets the headers and throws a refusal, so
     * that the caller can run it on the request's own thread.
     */
    public CompletableFuture<Supplier<Settlement>> admitAsync(List<Rule> rules, Call call, boolean oncePerRequest) {
        Bill bill = billFor(rules, call, oncePerRequest);
        return bill.charges().isEmpty()
                ? CompletableFuture.completedFuture(() -> settlementOf(List.of(), call, true))
                : asyncBuckets
                        .get()
                        .tryAcquire(bill.charges())
                        .thenApply(decision -> () -> settlementOf(judge(decision, bill.byBucket(), call), call, true));
    }

    private Settlement settlementOf(List<Quota> paid, Call call, boolean async) {
        return new Settlement(this, paid, call.request(), async);
    }

    private Bill billFor(List<Rule> rules, Call call, boolean oncePerRequest) {
        List<Charge> charges = new ArrayList<>(rules.size());
        Map<String, Rule> byBucket = new HashMap<>();
        for (Rule rule : rules) {
            Charge charge = rule.chargeFor(call, limits);
            if (charge != null && !(oncePerRequest && alreadyPaid(call.request(), charge.key()))) {
                charges.add(charge);
                byBucket.putIfAbsent(charge.key(), rule);
            }
        }
        return new Bill(charges, byBucket);
    }

    private List<Quota> judge(Decision decision, Map<String, Rule> byBucket, Call call) {
        List<Quota> visible = new ArrayList<>();
        for (Quota quota : decision.quotas()) {
            boolean failuresOnly = quota.charge().limit().failuresOnly();
            // The count of a limit on failures is not final yet, and would tell a guesser how many tries are left.
            if (!quota.charge().limit().shadow() && (!failuresOnly || quota.exceeded())) {
                visible.add(quota);
            }
        }
        publish(visible, call.request());
        try {
            decision.orThrow();
        } catch (GuardException refusal) {
            Quota exceeded = decision.refusedBy().orElseThrow();
            throw ruleOf(exceeded, byBucket).worded(refusal, exceeded);
        }
        return decision.quotas();
    }

    /** Notes the bucket on the request's receipt. True for a forward or the like whose request has paid it. */
    private static boolean alreadyPaid(RequestView request, String bucket) {
        return !Receipt.of(request).addBucket(bucket) && request.isDispatchedAgain();
    }

    private void publish(List<Quota> quotas, RequestView request) {
        if (headers != Headers.OFF && !quotas.isEmpty()) {
            request.response()
                    .setExposedHeaders(
                            QuotaHeaders.of(headers, Receipt.of(request).addQuotas(quotas)));
        }
    }

    private static Rule ruleOf(Quota quota, Map<String, Rule> byBucket) {
        return Objects.requireNonNull(byBucket.get(quota.charge().key()));
    }
}
