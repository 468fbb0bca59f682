package dev.guard.gate;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A gate's tokens and rules. It is immutable: each setting returns a copy, or refuses a value out of range with {@code
 * invalid_request}. Times count in whole milliseconds, on Redis's clock.
 */
public final class GateSpec {
    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999Z");

    private final String key;
    private final long tokens;
    private final @Nullable Long perMemberLimit;
    private final @Nullable String opensAt;
    private final @Nullable String closesAt;
    private final @Nullable Long cooldownMillis;
    private final @Nullable Long holdTtlMillis;
    private final @Nullable WaitingRoom waitingRoom;

    private GateSpec(
            String key,
            long tokens,
            @Nullable Long perMemberLimit,
            @Nullable String opensAt,
            @Nullable String closesAt,
            @Nullable Long cooldownMillis,
            @Nullable Long holdTtlMillis,
            @Nullable WaitingRoom waitingRoom) {
        this.key = key;
        this.tokens = tokens;
        this.perMemberLimit = perMemberLimit;
        this.opensAt = opensAt;
        this.closesAt = closesAt;
        this.cooldownMillis = cooldownMillis;
        this.holdTtlMillis = holdTtlMillis;
        this.waitingRoom = waitingRoom;
    }

    /** A gate with 0 to 10^15 tokens, always open, with no member limit and the default cooldown and hold time. */
    public static GateSpec of(String key, long tokens) {
        Bounds.range("number of tokens", tokens, 0, Bounds.MAX_TOKENS);
        return new GateSpec(Bounds.name("key", key), tokens, null, null, null, null, null, null);
    }

    /** The most tokens that one member may own, at least 1. Refunded ones do not count. */
    public GateSpec perMemberLimit(long limit) {
        Bounds.range("member limit", limit, 1, Bounds.MAX_TOKENS);
        return new GateSpec(key, tokens, limit, opensAt, closesAt, cooldownMillis, holdTtlMillis, waitingRoom);
    }

    /** Empty where there is no limit. */
    public OptionalLong perMemberLimit() {
        return perMemberLimit == null ? OptionalLong.empty() : OptionalLong.of(perMemberLimit);
    }

    /** Lifts the member limit. */
    public GateSpec noMemberLimit() {
        return new GateSpec(key, tokens, null, opensAt, closesAt, cooldownMillis, holdTtlMillis, waitingRoom);
    }

    /** The first moment of the sale; null for at once. */
    public GateSpec opensAt(@Nullable Instant time) {
        return new GateSpec(
                key,
                tokens,
                perMemberLimit,
                checked("opening", time),
                closesAt,
                cooldownMillis,
                holdTtlMillis,
                waitingRoom);
    }

    /** Empty where the sale starts at once. */
    public Optional<Instant> opensAt() {
        return Optional.ofNullable(opensAt).map(Instant::parse);
    }

    /** The first moment after the sale; null for never. */
    public GateSpec closesAt(@Nullable Instant time) {
        return new GateSpec(
                key,
                tokens,
                perMemberLimit,
                opensAt,
                checked("closing", time),
                cooldownMillis,
                holdTtlMillis,
                waitingRoom);
    }

    /** Empty where the sale never ends. */
    public Optional<Instant> closesAt() {
        return Optional.ofNullable(closesAt).map(Instant::parse);
    }

    /** How long a member waits between permits, from zero to 366 days; null for {@code guard.gate.cooldown}. */
    public GateSpec cooldown(@Nullable Duration time) {
        return new GateSpec(
                key,
                tokens,
                perMemberLimit,
                opensAt,
                closesAt,
                checked("cooldown", time, 0),
                holdTtlMillis,
                waitingRoom);
    }

    /** Empty where the default applies. */
    public Optional<Duration> cooldown() {
        return Optional.ofNullable(cooldownMillis).map(Duration::ofMillis);
    }

    /** How long a permit holds its tokens, from 1 ms to 366 days; null for {@code guard.gate.hold-ttl}. */
    public GateSpec holdTtl(@Nullable Duration time) {
        return new GateSpec(
                key,
                tokens,
                perMemberLimit,
                opensAt,
                closesAt,
                cooldownMillis,
                checked("hold time", time, 1),
                waitingRoom);
    }

    /** Empty where the default applies. */
    public Optional<Duration> holdTtl() {
        return Optional.ofNullable(holdTtlMillis).map(Duration::ofMillis);
    }

    /**
     * Has buyers who cannot get a token at once wait in a fair line; null for no line.
     *
     * @since 0.2.0
     */
    public GateSpec waitingRoom(@Nullable WaitingRoom room) {
        return new GateSpec(key, tokens, perMemberLimit, opensAt, closesAt, cooldownMillis, holdTtlMillis, room);
    }

    /**
     * Empty where the gate has no line.
     *
     * @since 0.2.0
     */
    public Optional<WaitingRoom> waitingRoom() {
        return Optional.ofNullable(waitingRoom);
    }

    public String key() {
        return key;
    }

    public long tokens() {
        return tokens;
    }

    /**
     * {@link #key()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public String getKey() {
        return key;
    }

    /**
     * {@link #tokens()}, for JSON libraries.
     *
     * @since 0.2.0
     */
    public long getTokens() {
        return tokens;
    }

    /**
     * {@link #perMemberLimit()} or null, for JSON libraries.
     *
     * @since 0.2.0
     */
    public @Nullable Long getPerMemberLimit() {
        return perMemberLimit;
    }

    /**
     * {@link #opensAt()} in ISO 8601 or null, for JSON libraries.
     *
     * @since 0.2.0
     */
    public @Nullable String getOpensAt() {
        return opensAt;
    }

    /**
     * {@link #closesAt()} in ISO 8601 or null, for JSON libraries.
     *
     * @since 0.2.0
     */
    public @Nullable String getClosesAt() {
        return closesAt;
    }

    /**
     * {@link #cooldown()} in milliseconds or null, for JSON libraries.
     *
     * @since 0.2.0
     */
    public @Nullable Long getCooldownMillis() {
        return cooldownMillis;
    }

    /**
     * {@link #holdTtl()} in milliseconds or null, for JSON libraries.
     *
     * @since 0.2.0
     */
    public @Nullable Long getHoldTtlMillis() {
        return holdTtlMillis;
    }

    /**
     * {@link #waitingRoom()} or null, for JSON libraries.
     *
     * @since 0.2.0
     */
    public @Nullable WaitingRoom getWaitingRoom() {
        return waitingRoom;
    }

    private static @Nullable String checked(String what, @Nullable Instant time) {
        if (time != null && (time.isBefore(Instant.EPOCH) || time.isAfter(LATEST))) {
            throw Bounds.invalid("the " + what + " time must be in the years 1970 to 9999, not " + time);
        }
        return time == null ? null : time.truncatedTo(ChronoUnit.MILLIS).toString();
    }

    private static @Nullable Long checked(String what, @Nullable Duration time, long leastMillis) {
        return time == null ? null : Bounds.time(what, time, leastMillis).toMillis();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof GateSpec that
                && key.equals(that.key)
                && tokens == that.tokens
                && Objects.equals(perMemberLimit, that.perMemberLimit)
                && Objects.equals(opensAt, that.opensAt)
                && Objects.equals(closesAt, that.closesAt)
                && Objects.equals(cooldownMillis, that.cooldownMillis)
                && Objects.equals(holdTtlMillis, that.holdTtlMillis)
                && Objects.equals(waitingRoom, that.waitingRoom);
    }

    @Override
    public int hashCode() {
        return Objects.hash(key, tokens, perMemberLimit, opensAt, closesAt, cooldownMillis, holdTtlMillis, waitingRoom);
    }

    @Override
    public String toString() {
        return "GateSpec[" + key + ", " + tokens + " tokens]";
    }
}
