package dev.guard.gate.internal;

import java.math.BigInteger;
import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes permit ids from a random name for this node and a counter. That costs no entropy per call, and a node's claims
 * lie together in the ledger's index. Lower case keeps them distinct in an application's case-blind column.
 */
public final class PermitIds {
    private static final String MARK = "sk~";
    private static final int NODE_BITS = 80;

    private final String node =
            MARK + new BigInteger(NODE_BITS, new SecureRandom()).toString(Character.MAX_RADIX) + '-';

    /** Starts at the lowest number of seven digits, so that ids sort as they were made. */
    private final AtomicLong counter = new AtomicLong(Long.parseLong("1000000", Character.MAX_RADIX));

    public String next() {
        return node + Long.toString(counter.getAndIncrement(), Character.MAX_RADIX);
    }

    public static boolean isGenerated(String permitId) {
        return permitId.startsWith(MARK);
    }
}
