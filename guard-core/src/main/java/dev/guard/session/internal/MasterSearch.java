package dev.guard.session.internal;

import dev.guard.internal.redis.Reply;
import dev.guard.internal.redis.Script;
import dev.guard.internal.redis.ScriptRunner;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the masters, through any client or proxy, by asking who has each of some hash tags. A master is polled at the first of
 * them that it has, so all nodes meet at the same keys.
 */
final class MasterSearch {
    private static final Script WHO =
            Script.load(MasterSearch.class, "whoami.lua").tellingItsServer();
    private static final int TAGS = 64;

    private final Master.Node node;
    private final String keyPrefix;
    private final List<Master> found = new CopyOnWriteArrayList<>();
    private final SharedRuns searches = new SharedRuns(this::searchNow);

    /** Whether some tag had no answer in the latest search, so that a master may be unknown. */
    private volatile boolean isIncomplete;

    /** If an outage has hidden a master, this node cannot know whether the others have replayed there since. */
    private volatile boolean outageMayHideOne;

    /** A master of a large Cluster may have none of the tags, but it has this user's record. */
    private volatile @Nullable String lastTag;

    MasterSearch(Master.Node node, String keyPrefix) {
        this.node = node;
        this.keyPrefix = keyPrefix;
    }

    List<Master> found() {
        return found;
    }

    /** Servers that hide their ids all have one name. Then this is the first of them that answers its polls. */
    @Nullable
    Master named(String name) {
        Master silent = null;
        for (Master master : found) {
            if (master.name().equals(name)) {
                if (!master.isSilent()) {
                    return master;
                }
                silent = master;
            }
        }
        return silent;
    }

    void tick() {
        if (isIncomplete && node.redis().problem().isPresent()) {
            outageMayHideOne = true;
        }
        if (found.isEmpty()) {
            var unused = searches.run();
        }
    }

    /**
     * Ends once each master that answers is known, this key's among them, and has been polled if its name is new. It never
     * fails.
     */
    CompletableFuture<Void> searchFor(String key) {
        lastTag = key.contains("{") ? null : key;
        return searches.run();
    }

    private String keyWith(Object tag) {
        return keyPrefix + "sj:{" + tag + "}:";
    }

    private CompletableFuture<Void> searchNow() {
        ScriptRunner redis = node.redis();
        List<String> tagged = IntStream.range(0, TAGS).mapToObj(this::keyWith).toList();
        boolean areTogether = tagged.stream().map(redis::groupOf).distinct().count() == 1;
        Stream<String> candidates = areTogether
                ? Stream.of(tagged.get(0))
                : Stream.concat(tagged.stream(), Stream.ofNullable(lastTag).map(this::keyWith));

        Map<String, CompletableFuture<Reply>> answers = new LinkedHashMap<>();
        Stream.concat(found.stream().map(Master::key), candidates)
                .forEach(key -> answers.computeIfAbsent(key, absent -> redis.submit(WHO, List.of(key), List.of())));
        return settled(answers.values().stream())
                .thenCompose(all -> settled(toPoll(answers).map(Master::poll)));
    }

    /** Adds the masters that are new. Gives those, and the known ones that have another name now. */
    private Stream<Master> toPoll(Map<String, CompletableFuture<Reply>> answers) {
        Stream.Builder<Master> changed = Stream.builder();
        Set<String> names = new HashSet<>();
        String knownServer = outageMayHideOne ? Master.ANOTHER_SERVER : "";
        isIncomplete = answers.values().stream().anyMatch(CompletableFuture::isCompletedExceptionally);
        if (!isIncomplete) {
            outageMayHideOne = false;
        }
        boolean allAnswered = true;
        for (Master known : found) {
            String name = nameIn(answers.remove(known.key()));
            allAnswered &= name != null;
            if (name != null && !name.equals(known.name())) {
                changed.add(known);
            }
            names.add(name == null ? known.name() : name);
        }
        // A new name could be that of a silent master's successor, which must not pass for a master that has lost
        // nothing.
        if (allAnswered) {
            answers.forEach((key, answer) -> {
                String name = nameIn(answer);
                // Servers that hide their ids cannot be told apart, so each tag counts as a master.
                if (name != null && (names.add(name) || name.equals(Reply.HIDDEN_SERVER))) {
                    Master master = new Master(node, key, name, knownServer);
                    found.add(master);
                    changed.add(master);
                    if (found.size() > 1) {
                        node.former().foundSeveralMasters();
                    }
                }
            });
        }
        return changed.build();
    }

    private @Nullable String nameIn(@Nullable CompletableFuture<Reply> answer) {
        if (answer == null || answer.isCompletedExceptionally()) {
            return null;
        }
        String name = answer.join().server();
        return node.former().ids().contains(name) ? null : name;
    }

    private static CompletableFuture<Void> settled(Stream<? extends CompletableFuture<?>> calls) {
        return CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new))
                .exceptionally(failure -> null);
    }
}
