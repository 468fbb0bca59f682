package dev.guard.internal.redis;

import dev.guard.internal.support.OverloadException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A Redis client, reduced to what {@link RedisScriptRunner} needs of it. */
public interface RedisTransport extends AutoCloseable {
    /**
     * Sends {@code EVALSHA}, or {@code EVAL} with the whole source, and returns without blocking.
     *
     * @return the reply as {@code Long}s, {@code byte[]}s and lists of them; it need never complete, and it fails with
     *     an {@link OverloadException} if the transport had no room to send the command
     */
    CompletableFuture<List<Object>> eval(Script script, boolean withSource, byte[][] keys, byte[][] args);

    /** Whether {@link #getEx} may be tried. */
    default boolean hasGetEx() {
        return false;
    }

    /** Sends {@code GETEX} with no options, and neither blocks nor throws. The reply is null if the key does not exist. */
    default CompletableFuture<byte[]> getEx(byte[] key) {
        return CompletableFuture.failedFuture(new UnsupportedOperationException("GETEX"));
    }

    /** Connects afresh, asking again which server is the master. It blocks, and throws if it fails. */
    default void connect() {}

    /**
     * A number that rises before a command can reach another server than the last one did, as after a reconnect. It is -1 for
     * a client that may do so unseen. Every login check reads it.
     */
    default long connections() {
        return -1;
    }

    /** Whether the client knows that it speaks to a Cluster. It may be false until {@link #connect} has succeeded. */
    default boolean isCluster() {
        return false;
    }

    /** The key's Cluster slot, or 0 outside Cluster. */
    default int slotOf(String key) {
        return 0;
    }

    /** A number shared by the slots that fail together, which stays the same across a failover. */
    default int shardOf(int slot) {
        return 0;
    }

    @Override
    default void close() {}
}
