package dev.guard.spring.gate.orders;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.guard.gate.Cart;
import dev.guard.gate.GateSpec;
import dev.guard.gate.Permit;
import dev.guard.gate.Reservation;
import dev.guard.gate.internal.reservation.LedgerReservations;
import dev.guard.gate.internal.sale.LedgerGates;
import dev.guard.gate.internal.sale.OrderSale;
import dev.guard.spring.gate.internal.TestGates;
import dev.guard.testing.Database;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import dev.guard.testing.TestStore;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Random reservations and carts on two nodes, with the application's orders counted. Payments, cancellations and sweeps
 * race, handlers and callers fail halfway, commits are lost or late, and Redis forgets. {@code -Dreservations.seeds=1000}
 * runs more, and {@code -Dreservations.first-seed=N} starts at a seed that failed.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ReservationsUnderFaultsTest {
    private static final List<Database> DATABASES = List.of(Database.values());
    private static final int MEMBER_LIMIT = 4;

    private record Node(LedgerGates gates, LedgerReservations reservations) {}

    private static final class Shop implements AutoCloseable {
        final FlakyCommits commits;
        final HikariDataSource pool;
        final BookedOrders orders;
        final TransactionTemplate transaction;
        final TestStore store = TestStore.redis();
        final List<Node> nodes;
        volatile @Nullable Random handlerFaults;

        Shop(Database database) {
            commits = new FlakyCommits(database.create());
            pool = commits.pool();
            orders = new BookedOrders(new JdbcTemplate(pool));
            orders.createTables();
            transaction = new TransactionTemplate(new DataSourceTransactionManager(pool));
            nodes = Stream.generate(() -> TestGates.on(store.nodeInRealTime(Clock.systemUTC()), pool))
                    .map(gates -> new Node(gates, TestGates.reservations(gates, "shop", this::undo, event -> {})))
                    .limit(2)
                    .toList();
        }

        private void undo(Reservation reservation) {
            orders.cancelled(reservation.id());
            Random dice = handlerFaults;
            if (dice != null) {
                maybeFail(dice);
            }
        }

        @Override
        public void close() {
            store.close();
            pool.close();
        }
    }

    private final Map<Database, Shop> shops = new EnumMap<>(Database.class);
    private final Set<String> endings = new HashSet<>();

    @AfterAll
    void closeShops() {
        shops.values().forEach(Shop::close);
    }

    @Test
    void everyOrderEndsPaidOrCancelledAndEveryTokenIsAccountedFor() {
        long first = Long.getLong("reservations.first-seed", 1);
        for (long seed = first; seed < first + Long.getLong("reservations.seeds", 12); seed++) {
            Shop shop = shops.computeIfAbsent(DATABASES.get((int) (seed % DATABASES.size())), Shop::new);
            try {
                endings.addAll(new Sale(shop, seed).run());
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("Seed " + seed + " failed: " + e.getMessage(), e);
            }
        }
        assertThat(endings).containsExactlyInAnyOrder("paid", "cancelled");
    }

    private static void maybeFail(Random dice) {
        LockSupport.parkNanos(dice.nextInt(1_000_000));
        if (dice.nextInt(6) == 0) {
            throw new OrdersContract.Declined();
        }
    }

    private static final class Sale {
        private final Shop shop;
        private final Random random;
        private final List<String> keys;
        private final List<String> ids = new CopyOnWriteArrayList<>();

        Sale(Shop shop, long seed) {
            this.shop = shop;
            this.random = new Random(seed * 0x9E3779B97F4A7C15L);
            this.keys = List.of("A" + seed, "B" + seed, "C" + seed);
        }

        Set<String> run() {
            for (String key : keys) {
                GateSpec spec = GateSpec.of(key, 3 + random.nextInt(8)).cooldown(Duration.ZERO);
                shop.nodes.get(0).gates().open(random.nextBoolean() ? spec.perMemberLimit(MEMBER_LIMIT) : spec);
            }
            TestGates.crowd(shop.nodes.get(0).gates(), keys.get(0));
            shop.orders.clear();
            long[] seeds = random.longs(5).toArray();
            shop.handlerFaults = new Random(random.nextLong());
            shop.commits.start(random.nextLong());
            try {
                Race.of(seeds.length, actor -> {
                    Random dice = new Random(seeds[actor]);
                    return IntStream.range(0, 7)
                            .mapToObj(step -> attempt(step, dice))
                            .toList();
                });
            } finally {
                shop.commits.stop();
                shop.handlerFaults = null;
            }
            Node node = shop.nodes.get(1);
            TestGates.passDeadlines(shop.pool);
            node.gates().sweep();
            node.reservations().cancelOverdue();
            return shop.orders.assertMatch(node.gates(), keys);
        }

        private String attempt(int step, Random dice) {
            Node node = shop.nodes.get(dice.nextInt(2));
            try {
                return Race.outcome(
                        () -> act(node, step == 0 || ids.isEmpty() ? dice.nextInt(2) : dice.nextInt(9), dice));
            } catch (OrdersContract.Declined | TransactionException e) {
                return "failed";
            }
        }

        private void act(Node node, int action, Random dice) {
            String id = ids.isEmpty() ? "" : ids.get(dice.nextInt(ids.size()));
            Duration time = dice.nextBoolean() ? Duration.ofMillis(1) : Duration.ofHours(1);
            switch (action) {
                case 0 -> buyOne(node, time, dice);
                case 1 -> buyCart(node, time, dice);
                case 2, 3, 4 -> pay(node, id, dice);
                case 5 -> node.reservations().cancel(id);
                case 6 -> node.reservations().extend(id, time);
                default -> {
                    String gate = shop.store.keyPrefix() + "g:{" + keys.get(dice.nextInt(3)) + "}";
                    RedisServer.shared().commands().del(gate, gate + ":h");
                    node.reservations().cancelOverdue();
                }
            }
        }

        private void buyOne(Node node, Duration time, Random dice) {
            Permit permit = node.gates().acquire(keys.get(dice.nextInt(2)), "m" + dice.nextInt(4), 1 + dice.nextInt(2));
            OrderSale sale = node.reservations().beginOrder(permit, time);
            try {
                sale.beforeTransaction();
                order(permit.id(), List.of(permit), sale::beforeCommit, dice);
            } finally {
                node.gates().release(permit);
                sale.end();
            }
        }

        private void buyCart(Node node, Duration time, Random dice) {
            Map<String, Integer> lines = new LinkedHashMap<>();
            dice.ints(3, 0, 3).forEach(gate -> lines.merge(keys.get(gate), 1, Integer::sum));
            Cart cart = node.gates().acquireAll("m" + dice.nextInt(4), lines);
            try {
                order(cart.id(), cart.permits(), () -> node.reservations().reserve(cart, time), dice);
            } finally {
                node.gates().release(cart);
            }
        }

        private void order(String id, List<Permit> permits, Runnable reserve, Random dice) {
            shop.transaction.executeWithoutResult(status -> {
                shop.orders.placed(id, permits);
                reserve.run();
                // Others may now try to pay or cancel it, before it is committed.
                ids.add(id);
                maybeFail(dice);
            });
        }

        private void pay(Node node, String id, Random dice) {
            boolean readsFirst = dice.nextBoolean();
            shop.transaction.executeWithoutResult(status -> {
                if (readsFirst) {
                    node.gates().claim(id);
                    LockSupport.parkNanos(dice.nextInt(3_000_000));
                }
                if (node.reservations().markPaid(id)) {
                    shop.orders.paid(id);
                }
                maybeFail(dice);
            });
        }
    }
}
