package dev.guard.internal.redis;

import java.util.List;

/**
 * Decides which keys may go into one script.
 *
 * <p>A proxy sends a whole script to the shard of its first key, or refuses a script whose keys it would send to
 * different shards. Its hash function is unknown, so only keys with the same hash tag are sure to meet. A client cannot
 * tell a proxy from a single server. So keys stay apart until {@link Probes#reachOneServer} shows that they need not.
 */
final class KeyGroups {
    /** The group of every key on a single server. */
    static final Object ALL = new Object();

    private enum Layout {
        UNKNOWN,
        ONE_SERVER,
        PROXY
    }

    private final RedisTransport transport;
    private final String keyPrefix;
    private volatile Layout layout;

    KeyGroups(RedisTransport transport, String keyPrefix, Sharded sharded) {
        this.transport = transport;
        this.keyPrefix = keyPrefix;
        this.layout = switch (sharded) {
            case AUTO -> Layout.UNKNOWN;
            case TRUE -> Layout.PROXY;
            case FALSE -> Layout.ONE_SERVER;
        };
    }

    /** {@link #ALL}, a Cluster slot as an {@code Integer}, or a hash tag. */
    Object groupOf(String key) {
        if (transport.isCluster()) {
            return transport.slotOf(key);
        }
        return layout == Layout.ONE_SERVER ? ALL : tagOf(key);
    }

    boolean areTogether(List<String> keys) {
        if (keys.size() == 1 || isOneServer()) {
            return true;
        }
        Object group = groupOf(keys.get(0));
        return keys.stream().skip(1).map(this::groupOf).allMatch(group::equals);
    }

    /**
     * A key that never exists, in the same group as this one. It is every script's first key, so even a proxy that
     * ignores hash tags sends all the keys of a gate to one shard.
     */
    String probeKeyBeside(String key) {
        return keyPrefix + "probe:{" + tagOf(key) + "}";
    }

    /** The text in braces, or else the whole key. */
    private static String tagOf(String key) {
        int open = key.indexOf('{');
        return open < 0 ? key : key.substring(open + 1, key.indexOf('}', open));
    }

    boolean isOneServer() {
        return layout == Layout.ONE_SERVER && !transport.isCluster();
    }

    boolean mayBeProxy() {
        return layout != Layout.ONE_SERVER && !transport.isCluster();
    }

    /** Whether another server could take over with no new connection that this node sees. */
    boolean mayChangeUnseen() {
        return transport.connections() < 0 || mayBeProxy();
    }

    /** Whether a test could still change how keys are grouped. */
    boolean isOpenToTest() {
        return layout != Layout.PROXY && !transport.isCluster();
    }

    synchronized void foundOneServer() {
        if (layout == Layout.UNKNOWN) {
            layout = Layout.ONE_SERVER;
        }
    }

    /** Keeps keys apart until the next test. */
    synchronized void forget() {
        if (layout == Layout.ONE_SERVER) {
            layout = Layout.UNKNOWN;
        }
    }

    /**
     * This lasts until the node stops, because a proxy that has lost all shards but one looks like a single server.
     *
     * @return whether keys were being mixed until now
     */
    synchronized boolean foundProxy() {
        boolean mixed = layout == Layout.ONE_SERVER;
        layout = Layout.PROXY;
        return mixed;
    }
}
