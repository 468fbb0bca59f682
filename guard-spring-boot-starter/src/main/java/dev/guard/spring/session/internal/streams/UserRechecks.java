package dev.guard.spring.session.internal.streams;

import dev.guard.GuardException;
import dev.guard.internal.support.Scheduler;
import dev.guard.internal.support.Workers;
import dev.guard.session.GuardUser;
import dev.guard.session.internal.ElasticWorkers;
import dev.guard.spring.session.internal.UserCheck;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the application again about each session that has a stream open, and ends the streams of a user whom it no longer
 * accepts. Each answer may cost it a query, so the questions come one at a time, and at most 200 in a second.
 */
final class UserRechecks {
    private static final Logger log = LoggerFactory.getLogger(UserRechecks.class);
    private static final Duration BETWEEN_ROUNDS = Duration.ofSeconds(1);
    private static final long MILLIS_BETWEEN_QUESTIONS = 5;

    /** A slower answer still counts when it comes, but the next question does not wait for it. */
    private static final long MILLIS_FOR_AN_ANSWER = 250;

    private record Question(GuardUser user, UserCheck check) {}

    private final Map<OpenStream, Question> streams = new ConcurrentHashMap<>();
    private final Set<String> unanswered = ConcurrentHashMap.newKeySet();
    private final Workers askers = new Workers("guard-stream-users");
    private final Executor closers = new ElasticWorkers("guard-stream-closers");
    private final Scheduler timer = new Scheduler("guard-stream-user-timer", BETWEEN_ROUNDS, this::askAll);

    /** Keeps a database that is down from filling the log. */
    private final AtomicBoolean failing = new AtomicBoolean();

    void add(OpenStream stream, GuardUser user, UserCheck check) {
        streams.put(stream, new Question(user, check));
        timer.runWithin(BETWEEN_ROUNDS);
    }

    void remove(OpenStream stream) {
        streams.remove(stream);
    }

    private @Nullable Duration askAll() throws InterruptedException {
        Map<List<Object>, List<OpenStream>> alike = new HashMap<>();
        streams.forEach((stream, question) -> alike.computeIfAbsent(
                        List.of(question.user.sessionId(), question.check), key -> new ArrayList<>(1))
                .add(stream));
        for (List<OpenStream> group : alike.values()) {
            Question question = streams.get(group.get(0));
            if (question != null && unanswered.add(question.user.sessionId())) {
                askers.submit(() -> ask(question, group))
                        .handle((accepted, busy) -> unanswered.remove(question.user.sessionId()))
                        .copy()
                        .completeOnTimeout(false, MILLIS_FOR_AN_ANSWER, TimeUnit.MILLISECONDS)
                        .join();
                Thread.sleep(MILLIS_BETWEEN_QUESTIONS);
            }
        }
        return streams.isEmpty() ? null : BETWEEN_ROUNDS;
    }

    /** A failure says nothing about the user, so their streams stay open. */
    private boolean ask(Question question, List<OpenStream> group) {
        try {
            question.check.check(question.user);
            failing.set(false);
            return true;
        } catch (RuntimeException failure) {
            if (failure instanceof GuardException refusal && refusal.status() < 429) {
                group.forEach(stream -> closers.execute(() -> stream.end(refusal.refusal())));
            } else if (!failing.getAndSet(true)) {
                log.error("The PrincipalMapper failed for a user who has a stream open", failure);
            }
            return false;
        }
    }
}
