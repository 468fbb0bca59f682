package dev.guard.ratelimit.internal;

import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.Quota;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a store said of one bucket. It is not a record, since JSON libraries would then write the store too. */
final class BucketResult implements Quota {
    private final Charge charge;
    private final boolean exceeded;
    private final long remaining;
    private final transient RefillRate refill;
    private final transient BucketState state;
    private final transient Timers timers;
    private final transient @Nullable BucketStore takenFrom;
    private final transient @Nullable Block block;

    BucketResult(Charge charge, RefillRate refill, BucketState state, @Nullable BucketStore takenFrom) {
        this(charge, refill, state, Timers.NONE, takenFrom, null);
    }

    BucketResult(Charge charge, RefillRate refill, BucketState state, Timers timers, @Nullable BucketStore takenFrom) {
        this(charge, refill, state, timers, takenFrom, null);
    }

    /** @param block the block that paid the cost, if one did */
    BucketResult(
            Charge charge,
            RefillRate refill,
            BucketState state,
            Timers timers,
            @Nullable BucketStore takenFrom,
            @Nullable Block block) {
        boolean locked = timers.lockLeft() > 0;
        this.block = block;
        this.charge = charge;
        this.exceeded = takenFrom == null && (locked || state.shortfall(charge.cost(), refill) > 0);
        this.remaining = locked ? 0 : refill.capacity - state.used();
        this.timers = timers;
        this.refill = refill;
        this.state = state;
        this.takenFrom = takenFrom;
    }

    /** The result for a bucket that was not read, because Redis is down. It looks full. */
    static BucketResult unchecked(Charge charge) {
        return new BucketResult(charge, RefillRate.of(charge.limit()), BucketState.FULL, null);
    }

    BucketResult givenBack() {
        return takenFrom == null
                ? this
                : new BucketResult(charge, refill, state.giveBack(charge.cost()), timers.unlocked(), null);
    }

    Refund refund(Refund.Kind kind) {
        return new Refund(charge, kind, timers.readAt());
    }

    /** Refunds the cost with no call to Redis. False if no block paid it, or that block has ended. */
    boolean putBackInBlock() {
        return block != null && block.putBack(charge.cost());
    }

    boolean refuses() {
        return exceeded() && !charge.limit().shadow();
    }

    RefillRate refill() {
        return refill;
    }

    BucketState state() {
        return state;
    }

    Timers timers() {
        return timers;
    }

    /** The store that the cost was taken from; null if it was not taken. */
    @Nullable
    BucketStore takenFrom() {
        return takenFrom;
    }

    @Override
    public Charge charge() {
        return charge;
    }

    @Override
    public boolean exceeded() {
        return exceeded;
    }

    @Override
    public long remaining() {
        return remaining;
    }

    @Override
    public Duration retryAfter() {
        return exceeded() ? timeToGain(state.shortfall(charge.cost(), refill)) : Duration.ZERO;
    }

    @Override
    public Duration nextTokenAfter() {
        return timeToGain(timers.lockLeft() > 0 ? state.shortfall(1, refill) : Math.min(1, state.used()));
    }

    @Override
    public Duration fullAfter() {
        return timeToGain(state.used());
    }

    @Override
    public Duration lockedFor() {
        return Duration.of(timers.lockLeft(), ChronoUnit.MICROS);
    }

    public Charge getCharge() {
        return charge;
    }

    public boolean isExceeded() {
        return exceeded;
    }

    public long getRemaining() {
        return remaining;
    }

    /** Waits are worked out only when asked for. */
    private Duration timeToGain(long tokens) {
        return Duration.of(timers.microsToGain(tokens, state, refill), ChronoUnit.MICROS);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BucketResult that
                && charge.equals(that.charge)
                && exceeded == that.exceeded
                && state.equals(that.state)
                && timers.equals(that.timers);
    }

    @Override
    public int hashCode() {
        return Objects.hash(charge, exceeded, state, timers);
    }

    @Override
    public String toString() {
        return charge + (exceeded() ? " exceeded, " : ", ") + remaining() + " left";
    }
}
