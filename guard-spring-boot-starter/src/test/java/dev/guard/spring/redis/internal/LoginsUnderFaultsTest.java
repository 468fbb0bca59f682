package dev.guard.spring.redis.internal;

import static dev.guard.spring.redis.internal.Topology.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.spring.redis.internal.LoginHistory.Gap;
import dev.guard.spring.redis.internal.UnsteadyRedis.Loss;
import dev.guard.spring.redis.internal.UnsteadyRedis.Shape;
import dev.guard.testing.Race;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Three nodes race changes of sessions and bans while Redis loses data, and {@link LoginHistory} judges every answer.
 *
 * <p>A seed mostly waits, so many share a round: one set of servers and nodes, which meets two losses. A few rounds run side by
 * side. {@code -Dlogin.seeds=1000} runs more, and {@code -Dlogin.round=7} then repeats only that round.
 */
class LoginsUnderFaultsTest {
    private static final int SEEDS = Integer.getInteger("login.seeds", 24);
    private static final int SIDE_BY_SIDE = Integer.getInteger("login.parallel", 6);
    private static final int MIN_ROUNDS = 6;
    private static final int SEEDS_IN_A_ROUND = 20;
    private static final int ROUNDS = Math.max(MIN_ROUNDS, (SEEDS + SEEDS_IN_A_ROUND - 1) / SEEDS_IN_A_ROUND);
    private static final int NODES = 3;

    /** For so long after a planned failover, a node may still log users in on the old master. */
    private static final Duration MOVING = Duration.ofSeconds(2);

    private record Plan(Shape shape, Loss first) {}

    /** Their number is no multiple of the clients', so thirty rounds give each plan to each client. */
    private static final List<Plan> PLANS = List.of(
            new Plan(Shape.SENTINEL, Loss.PLANNED_FAILOVER),
            new Plan(Shape.SENTINEL, Loss.KILLED_MASTER_WITH_LAG),
            new Plan(Shape.ONE_SERVER, Loss.OLDER_SNAPSHOT),
            new Plan(Shape.ONE_SERVER, Loss.FLUSH),
            new Plan(Shape.ONE_SERVER, Loss.EMPTY_RESTART),
            new Plan(Shape.SENTINEL, Loss.PLANNED_FAILOVER_WITH_LAG),
            new Plan(Shape.SENTINEL, Loss.KILLED_MASTER),
            new Plan(Shape.CLUSTER, Loss.PLANNED_FAILOVER),
            new Plan(Shape.CLUSTER, Loss.KILLED_MASTER_WITH_LAG),
            new Plan(Shape.CLUSTER, Loss.PLANNED_FAILOVER_WITH_LAG));

    private static final List<Client> CLIENTS = List.of(Client.values());

    private static final List<Loss> SECOND_LOSSES =
            List.of(Loss.OLDER_SNAPSHOT, Loss.OLDER_SNAPSHOT, Loss.OLDER_SNAPSHOT, Loss.EMPTY_RESTART, Loss.FLUSH);

    @Test
    void noAcknowledgedChangeIsUndoneAndNoBystanderIsLoggedOut() {
        Integer only = Integer.getInteger("login.round");
        List<String> wrong = new ArrayList<>();
        ExecutorService pool = Executors.newFixedThreadPool(SIDE_BY_SIDE);
        try {
            IntStream.range(0, ROUNDS)
                    .filter(number -> only == null || number == only)
                    .mapToObj(number -> CompletableFuture.supplyAsync(() -> new Round(number).play(), pool))
                    .toList()
                    .forEach(round -> wrong.addAll(round.join()));
        } finally {
            pool.shutdownNow();
        }

        assertThat(wrong.stream().map(timeline -> timeline.lines().findFirst().orElseThrow()))
                .as("wrong answers, whose timelines are printed above")
                .isEmpty();
    }

    private static final class Round {
        private final long origin = System.nanoTime();
        private final int number;
        private final Plan plan;
        private final Client client;
        private final SplittableRandom random;
        private final List<Gap> gaps = new ArrayList<>();

        Round(int number) {
            this.number = number;
            this.plan = PLANS.get(number % PLANS.size());
            this.client = CLIENTS.get(number % CLIENTS.size());
            this.random = new SplittableRandom(number);
        }

        List<String> play() {
            String name = "round %d (%s, %s, %s)".formatted(number, client, plan.shape, plan.first);
            // Each node has a client of its own, so that they can disagree on who is the master.
            try (UnsteadyRedis redis = new UnsteadyRedis(plan.shape);
                    Client.Started first = client.start(redis.topology());
                    Client.Started second = client.start(redis.topology());
                    Client.Started third = client.start(redis.topology())) {
                List<Node> nodes = Stream.of(first, second, third)
                        .map(started -> started.node(LoginRace.TIMEOUT))
                        .toList();
                long ready = micros();
                List<LoginRace> races = race(redis, nodes);
                System.out.printf(
                        "%s: set up in %d ms, raced for %d ms%n", name, ready / 1000, (micros() - ready) / 1000);
                return races.stream()
                        .flatMap(race -> race.wrongAnswers(gaps).stream())
                        .map(timeline -> name + ", " + timeline)
                        .peek(System.out::println)
                        .toList();
            } catch (RuntimeException e) {
                System.out.println(name + " did not finish, after " + gaps);
                e.printStackTrace(System.out);
                return List.of(name + " did not finish: " + e);
            }
        }

        private List<LoginRace> race(UnsteadyRedis redis, List<Node> nodes) {
            List<LoginRace> races = IntStream.iterate(number, seed -> seed < SEEDS, seed -> seed + ROUNDS)
                    .mapToObj(seed -> new LoginRace(seed, nodes, this::micros))
                    .toList();
            Duration beat = Duration.ofMillis(15L * races.size()); // 200 calls a second, however many seeds there are
            try (Load unused =
                    new Load(races.size() * NODES, i -> races.get(i / NODES).step(i % NODES, beat))) {
                goOn();
                long safeUntil = prepare(redis, plan.first);
                lose(redis, plan.first, safeUntil, nodes);

                Loss second = SECOND_LOSSES.get(random.nextInt(SECOND_LOSSES.size()));
                boolean fromTheFirstSnapshot = !plan.first.empties() && random.nextBoolean();
                lose(redis, second, fromTheFirstSnapshot ? safeUntil : prepare(redis, second), nodes);
            }
            Race.of(races.size() * NODES, i -> {
                races.get(i / NODES).readAll(i % NODES);
                return i;
            });
            return races;
        }

        private long prepare(UnsteadyRedis redis, Loss loss) {
            long safeUntil = micros();
            redis.prepare(loss);
            goOn();
            return safeUntil;
        }

        private void lose(UnsteadyRedis redis, Loss loss, long safeUntil, List<Node> nodes) {
            long start = micros();
            redis.cause(loss);
            long end = micros() + (loss.isPlanned() ? MOVING.toMillis() * 1000 : 0);
            gaps.add(new Gap(loss, loss.empties() ? 0 : safeUntil, start, end));
            until(() -> micros() > end);
            // A node that serves again may not have noticed yet, so the next loss can also strike during a recovery.
            for (Node node : nodes) {
                until(() -> IntStream.range(0, plan.shape == Shape.CLUSTER ? 8 : 1)
                        .allMatch(
                                user -> node.check(node.login("probe-" + user)).equals("ok")));
            }
            goOn();
        }

        /** Lets the race run for a while. */
        private void goOn() {
            LockSupport.parkNanos(Duration.ofMillis(random.nextInt(400, 1200)).toNanos());
        }

        private long micros() {
            return (System.nanoTime() - origin) / 1000;
        }
    }
}
