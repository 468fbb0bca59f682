package dev.guard.session.internal;

import dev.guard.internal.support.Observer;
import dev.guard.session.internal.Change.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The changes that this node has made lately, in its own memory, for when Redis loses them. Each has a position, which only
 * grows. Where there is no room, the oldest change of the least important {@link Kind} goes.
 */
final class Journal {
    /** A Redis with stock settings and few writes takes a snapshot once an hour. */
    static final Duration LIFE = Duration.ofHours(6);

    static final long MAX_BYTES = 32L << 20;
    static final int MAX_PER_USER = 256;

    /** The heap that an entry takes beside its text, rounded up. */
    private static final int ENTRY_BYTES = 448;

    /** A user's ban, roles and kick take one entry each, so no number of changes to single sessions may push them out. */
    private static final Comparator<Entry> BY_WORTH_TO_ITS_USER = Comparator.<Entry, Boolean>comparing(
                    entry -> entry.change.subject().isEmpty())
            .thenComparing(entry -> entry.change.kind());

    static final class Entry {
        final Change change;

        /** The {@link Master#key} of the master that made the change, if that is known. */
        final @Nullable String master;

        /** {@link Replays} numbers its replays. Those up to this one need not send the change. */
        volatile long lastReplay;

        private final long position;
        private final long madeAt;

        private Entry(Change change, @Nullable String master, long position, long madeAt) {
            this.change = change;
            this.master = master;
            this.position = position;
            this.madeAt = madeAt;
        }
    }

    private final Observer observer;
    private final LongSupplier nanoTime;
    private final Map<Kind, NavigableMap<Long, Entry>> byKind = new EnumMap<>(Kind.class);

    /** By the key of the user's record, oldest first. */
    private final Map<String, List<Entry>> byUser = new HashMap<>();

    private volatile long position;
    private long bytes;

    Journal(Observer observer, LongSupplier nanoTime) {
        this.observer = observer;
        this.nanoTime = nanoTime;
        for (Kind kind : Kind.values()) {
            byKind.put(kind, new TreeMap<>());
        }
    }

    synchronized void add(Change change, @Nullable String master) {
        List<Entry> own = byUser.computeIfAbsent(change.key(), key -> new ArrayList<>(1));
        Entry outdone = null;
        for (Entry entry : own) {
            if (entry.change.kind() == change.kind() && entry.change.subject().equals(change.subject())) {
                outdone = entry;
            }
        }
        // Two threads may add their changes in the other order than Redis made them.
        Change latest = outdone != null && outdone.change.stamp() > change.stamp() ? outdone.change : change;
        Entry entry = new Entry(latest, master, position + 1, nanoTime.getAsLong());
        own.add(entry);
        ofKind(latest.kind()).put(entry.position, entry);
        bytes += bytesOf(latest);
        position = entry.position;

        if (outdone != null) {
            remove(outdone);
        } else if (own.size() > MAX_PER_USER) {
            drop(Collections.min(own, BY_WORTH_TO_ITS_USER));
        }
        while (bytes > MAX_BYTES) {
            drop(leastImportant());
        }
    }

    /** A character takes two bytes at most. */
    private static int bytesOf(Change change) {
        int text = 2 * change.key().length() + 2 * change.subject().length();
        for (String arg : change.args()) {
            text += 2 * arg.length();
        }
        return ENTRY_BYTES + text;
    }

    private Entry leastImportant() {
        for (NavigableMap<Long, Entry> entries : byKind.values()) {
            if (!entries.isEmpty()) {
                return entries.firstEntry().getValue();
            }
        }
        throw new IllegalStateException("The journal is empty");
    }

    private void drop(Entry entry) {
        remove(entry);
        observer.journalDropped(entry.change.kind().word());
    }

    private void remove(Entry entry) {
        ofKind(entry.change.kind()).remove(entry.position);
        bytes -= bytesOf(entry.change);
        List<Entry> own = Objects.requireNonNull(byUser.get(entry.change.key()));
        own.remove(entry);
        if (own.isEmpty()) {
            byUser.remove(entry.change.key());
        }
    }

    private NavigableMap<Long, Entry> ofKind(Kind kind) {
        return Objects.requireNonNull(byKind.get(kind));
    }

    /** The newest change's position, or 0 before the first. */
    long position() {
        return position;
    }

    /** The changes after this position, oldest first. */
    synchronized List<Entry> after(long position) {
        forgetOld();
        return byKind.values().stream()
                .flatMap(entries -> entries.tailMap(position, false).values().stream())
                .sorted(Comparator.comparingLong(entry -> entry.position))
                .toList();
    }

    synchronized void forgetOld() {
        long oldest = nanoTime.getAsLong() - LIFE.toNanos();
        for (NavigableMap<Long, Entry> entries : byKind.values()) {
            while (!entries.isEmpty() && entries.firstEntry().getValue().madeAt - oldest < 0) {
                remove(entries.firstEntry().getValue());
            }
        }
    }

    synchronized long size() {
        return byKind.values().stream().mapToLong(Map::size).sum();
    }

    synchronized long bytes() {
        return bytes;
    }
}
