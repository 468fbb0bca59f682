package dev.guard.ratelimit.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * What a limit on failures with {@code lockFor} remembers beside its bucket. The bucket goes on refilling, so by itself it
 * would never lock a slow guesser. The limit therefore counts as used whichever is more: the bucket's tokens or these.
 * They are forgotten together, once an empty bucket would have filled since the last of them. When they reach the capacity,
 * the bucket is emptied and locked, and it alone counts again.
 *
 * <p>A call is charged before anyone knows that it fails. So the rest of this record serves to take a call out again, as
 * if it had never come. {@code failures.lua} does the same. Times are microseconds.
 *
 * @param raised the tokens that locking took from the bucket beyond the call's cost; {@link #NOT_LOCKED} until then
 * @param times of the latest calls. The first stands for all earlier ones and is never taken out; it is 0 if there are none
 */
record Failures(long used, long raised, List<Long> times) {
    private static final long NOT_LOCKED = -1;
    private static final int MAX_TIMES = 16;

    static final Failures NONE = new Failures(0, NOT_LOCKED, List.of(0L));

    /** How long until they are forgotten; zero if they have been, or have locked the bucket. */
    long rememberedFor(long now, RefillRate refill) {
        long last = Collections.max(times);
        return raised != NOT_LOCKED || used == 0 || last == 0 ? 0 : Math.max(0, last + refill.fillMicros - now);
    }

    /** With one more call, after which this many tokens are used. */
    Failures add(long usedNow, long now, RefillRate refill) {
        List<Long> latest = new ArrayList<>(rememberedFor(now, refill) > 0 ? times : NONE.times);
        latest.add(now);
        if (latest.size() > MAX_TIMES) {
            latest.remove(0);
        }
        return new Failures(usedNow, NOT_LOCKED, latest);
    }

    Failures locked(long raisedBy) {
        return new Failures(used, raisedBy, times);
    }

    /** What the bucket gets back when the lock is lifted. */
    long takenByLock() {
        return Math.max(0, raised);
    }

    Failures giveBack(long tokens) {
        return new Failures(Math.max(0, used - tokens), raised, times);
    }

    /** Without the call of that time, and with the lock lifted. */
    Failures undo(long tokens, long takenAt) {
        List<Long> rest = new ArrayList<>(times);
        int position = rest.lastIndexOf(takenAt);
        if (position > 0) {
            rest.remove(position);
        }
        return new Failures(Math.max(0, used - tokens), NOT_LOCKED, rest);
    }
}
