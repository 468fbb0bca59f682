package dev.guard.spring.ratelimit.internal;

import dev.guard.GuardException;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.Quota;
import dev.guard.spring.internal.MessageArguments;
import dev.guard.spring.internal.expression.Call;
import dev.guard.spring.internal.expression.KeyExpression;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One limit, compiled.
 *
 * @param bucketName what its buckets' keys start with; it has no colon
 * @param key null where all callers share a bucket
 * @param cost null for one token
 * @param condition null where it always applies
 * @param message empty for Guard's own wording
 */
public record Rule(
        String bucketName,
        Limit limit,
        @Nullable KeyExpression key,
        @Nullable KeyExpression cost,
        @Nullable KeyExpression condition,
        String message) {

    /** The refusal with this limit's own message, if it has one. */
    GuardException worded(GuardException refusal, Quota exceeded) {
        if (message.isBlank()) {
            return refusal;
        }
        long seconds = refusal.retryAfter().orElseThrow().plusNanos(999_999_999).toSeconds();
        List<Long> numbers = List.of(exceeded.charge().limit().capacity(), (seconds + 59) / 60, seconds);
        // Plain text is filled in here, since an application's own handler may show the exception's message.
        return refusal.withUserMessage(MessageArguments.fill(message, numbers, Locale.ROOT), numbers);
    }

    /** Null where the limit does not apply to this call. */
    @Nullable
    Charge chargeFor(Call call, ResolvedLimits limits) {
        try {
            if (condition != null && !condition.test(call)) {
                return null;
            }
            return charge(key == null ? "" : key.distinctText(call), cost == null ? 1 : cost.number(call), limits);
        } catch (GuardException refusal) {
            if (limit.shadow()) {
                return null;
            }
            throw refusal;
        }
    }

    Charge charge(String keyValue, long tokens, ResolvedLimits limits) {
        return Charge.of(bucketOf(keyValue), limits.limitFor(keyValue, limit), tokens);
    }

    String bucketOf(String keyValue) {
        return keyValue.isEmpty() ? bucketName : bucketName + ":" + keyValue;
    }

    public boolean usesUser() {
        return Stream.of(key, cost, condition).anyMatch(expression -> expression != null && expression.usesUser());
    }
}
