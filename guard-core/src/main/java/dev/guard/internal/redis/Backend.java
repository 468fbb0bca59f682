package dev.guard.internal.redis;

import dev.guard.internal.support.Observer;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the features of one node share: the way to Redis if there is one, a clock, and an observer for metrics. */
public final class Backend implements AutoCloseable {
    private final @Nullable ScriptRunner redis;
    private final String keyPrefix;
    private final Clock clock;
    private final Observer observer;
    private final List<Runnable> clearers = new CopyOnWriteArrayList<>();

    private final List<Consumer<Duration>> timeSkippers = new CopyOnWriteArrayList<>();

    private final List<Runnable> closers = new CopyOnWriteArrayList<>();

    private volatile Consumer<String> keptCheck = what -> {};
    private volatile boolean expectsFlushes;

    private Backend(@Nullable ScriptRunner redis, String keyPrefix, Clock clock, Observer observer) {
        this.redis = redis;
        this.keyPrefix = keyPrefix;
        this.clock = clock;
        this.observer = observer;
    }

    public static Backend memory(Clock clock, Observer observer) {
        return new Backend(null, "", clock, observer);
    }

    public static Backend redis(ScriptRunner redis, String keyPrefix, Clock clock, Observer observer) {
        return new Backend(redis, keyPrefix, clock, observer);
    }

    /** Empty where the features keep their state in this node's memory. */
    public Optional<ScriptRunner> redis() {
        return Optional.ofNullable(redis);
    }

    /** What every Redis key starts with. */
    public String keyPrefix() {
        return keyPrefix;
    }

    /**
     * This node's clock. It may differ from Redis's by minutes, so state in Redis uses the scripts' {@code now}
     * instead.
     */
    public Clock clock() {
        return clock;
    }

    public Observer observer() {
        return observer;
    }

    /**
     * Says that the application keeps something that must not be evicted, such as {@code "locks"}. Start-up then stops if
     * Redis may evict keys.
     */
    public void mustKeep(String what) {
        keptCheck.accept(what);
    }

    /** Sets who is told of each {@link #mustKeep}. */
    public void onMustKeep(Consumer<String> check) {
        keptCheck = check;
    }

    /** Registers how to end work that would go on in the background for ever. */
    public void onClose(Runnable closer) {
        closers.add(closer);
    }

    /** It leaves the way to Redis open, since that has another owner. */
    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }

    /** Registers how to forget a memory store or a cache. */
    public void onClear(Runnable clearer) {
        clearers.add(clearer);
    }

    /** Forgets all that this node keeps in memory, for applications' tests. */
    public void clear() {
        clearers.forEach(Runnable::run);
    }

    /** Says that this node serves an application's tests, which empty Redis on purpose and want nothing put back. */
    public void expectFlushes() {
        expectsFlushes = true;
    }

    public boolean expectsFlushes() {
        return expectsFlushes;
    }

    /** Registers how to let time pass for something that does not go by {@link #clock}. */
    public void onTimeSkipped(Consumer<Duration> skipper) {
        timeSkippers.add(skipper);
    }

    /** Says that an application's test has moved the clock forward. */
    public void timeSkipped(Duration time) {
        timeSkippers.forEach(skipper -> skipper.accept(time));
    }
}
