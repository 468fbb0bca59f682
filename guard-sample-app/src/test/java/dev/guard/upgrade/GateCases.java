package dev.guard.upgrade;

import static dev.guard.upgrade.Node.newName;
import static dev.guard.upgrade.Node.ok;
import static dev.guard.upgrade.Node.outcome;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.guard.testing.Http;
import dev.guard.testing.Race;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Gates, claims, holds and permits. */
final class GateCases {
    private GateCases() {}

    /** Leaves a value in every column: ann is at her limit, and bob's sale was refunded. */
    static Afterwards rowsOpenWholeAndTheSaleGoesOn(Node old) {
        String gate = old.open("tokens=5&limit=2&cooldown=PT0S");
        String path = "/gates/" + gate;
        String sale = old.buy(gate, "ann");
        String refunded = old.buy(gate, "bob");
        for (String change :
                List.of("refund?id=" + refunded, "amend?limit=1", "restock?delta=4", "pause", "sold-out?value=true")) {
            old.post(path + "/" + change);
        }
        JsonNode books = old.books(gate);

        return current -> {
            assertThat(current.books(gate)).isEqualTo(books);
            assertThat(current.remaining(gate)).isEqualTo(8);
            assertThat(books.findValuesAsText("refunded")).containsExactlyInAnyOrder("true", "false");

            current.post(path + "/resume");
            current.post(path + "/sold-out?value=false");
            current.buy(gate, "bob");
            // Redis may have forgotten what ann owns, and then SQL refuses her at the confirm.
            Http.Response acquired = current.acquire(gate, "ann");
            assertThat(
                            acquired.status() == 200
                                    ? current.attempt(path + "/confirm?permit=" + acquired.body())
                                    : outcome(acquired))
                    .isEqualTo("gate_member_limit");

            assertThat(current.does(path + "/refund?id=" + refunded)).isFalse();
            assertThat(current.does(path + "/refund?id=" + sale)).isTrue();
            await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> current.buy(gate, "ann"));
            assertThat(current.books(gate).path("claimed").asInt()).isEqualTo(2);
        };
    }

    static Afterwards aHoldCountsAndItsEncodedPermitIsConfirmedOrReleased(Node old) {
        String gate = old.open("tokens=5");
        String path = "/gates/" + gate;
        String sold = old.post(path + "/acquire?member=ann&quantity=2").body();
        String released = old.post(path + "/acquire?member=bob&quantity=2").body();

        return current -> {
            assertThat(current.books(gate).path("held").asInt()).isEqualTo(4);
            assertThat(current.attempt(path + "/acquire?member=cat&quantity=2")).isEqualTo("gate_busy");

            current.post(path + "/confirm?permit=" + sold);
            current.post(path + "/confirm?permit=" + sold);
            current.post(path + "/release?permit=" + released);

            assertThat(current.books(gate).path("held").asInt()).isZero();
            assertThat(current.remaining(gate)).isEqualTo(3);
            assertThat(current.books(gate).findValuesAsText("permit")).containsExactly(sold);
        };
    }

    static Afterwards aCooldownHolds(Node old) {
        String gate = old.open("tokens=5&cooldown=PT1H");
        old.post("/gates/" + gate + "/release?permit="
                + ok(old.acquire(gate, "ann")).body());

        return current -> {
            assertThat(outcome(current.acquire(gate, "ann"))).isEqualTo("gate_cooldown");
            ok(current.acquire(gate, "bob"));
        };
    }

    static Afterwards aHeldTokenCountsTowardsTheMemberLimit(Node old) {
        String gate = old.open("tokens=5&limit=1");
        ok(old.acquire(gate, "ann"));
        String refusal = outcome(old.acquire(gate, "ann"));

        return current -> assertThat(outcome(current.acquire(gate, "ann")))
                .isNotEqualTo("ok")
                .isEqualTo(refusal);
    }

    static Afterwards aReceiptGivesTheSamePermitAndNoOtherPurchase(Node old) {
        String path = "/gates/" + old.open("tokens=1");
        String acquire = "/acquire?member=ann&id=" + newName();
        String permit = old.post(path + acquire).body();

        return current -> {
            assertThat(current.post(path + acquire).body()).isEqualTo(permit);
            assertThat(current.attempt("/gates/" + current.open("tokens=1") + acquire))
                    .isEqualTo("invalid_request");
            current.post(path + "/confirm?permit=" + permit);
            assertThat(current.post(path + acquire).body()).isEqualTo(permit);
        };
    }

    static Afterwards permitsFromBeforeAResetStayVoid(Node old) {
        String gate = old.open("tokens=5");
        String path = "/gates/" + gate;
        String held = ok(old.acquire(gate, "ann")).body();
        String sold = old.buy(gate, "bob");
        old.post(path + "/reset?tokens=7");

        return current -> {
            assertThat(current.attempt(path + "/confirm?permit=" + held)).isEqualTo("gate_closed");
            assertThat(current.does(path + "/refund?id=" + sold)).isFalse();
            assertThat(current.remaining(gate)).isEqualTo(7);
        };
    }

    static Afterwards aPauseAndASoldOutMarkHold(Node old) {
        String paused = old.open("tokens=5");
        String soldOut = old.open("tokens=5");
        old.post("/gates/" + paused + "/pause");
        old.post("/gates/" + soldOut + "/sold-out?value=true");

        return current -> {
            assertThat(outcome(current.acquire(paused, "ann"))).isEqualTo("gate_closed");
            assertThat(outcome(current.acquire(soldOut, "ann"))).isEqualTo("gate_sold_out");
        };
    }

    /** Twelve members, who may own two each, want 20 tokens. Each has bought one before the upgrade. */
    static Afterwards aHalfSoldGateEndsWithAsManyOrdersAsTokens(Node old) {
        String gate = old.open("tokens=20&limit=2");
        List<String> members =
                Stream.generate(() -> old.logIn(newName())).limit(12).toList();
        for (int member = 0; member < members.size(); member++) {
            assertThat(order(old, members.get(member), gate, member, true)).isEqualTo("ok");
        }
        List<String> cancelled = orderIds(old, gate).subList(0, 4);

        return current -> {
            assertThat(Race.of(8, thread -> current.does("/orders/cancel?id=" + cancelled.get(thread / 2))))
                    .filteredOn(first -> first)
                    .hasSize(4);
            assertThat(current.remaining(gate)).isEqualTo(12);

            Runnable rush = () -> Race.of(
                    members.size(),
                    member -> assertThat(List.of(false, true, true))
                            .map(pays -> order(current, members.get(member), gate, member, pays))
                            .isSubsetOf("ok", "HTTP 402", "gate_busy", "gate_member_limit", "gate_sold_out"));
            await().atMost(Duration.ofMinutes(2)).until(() -> {
                rush.run();
                return orderIds(current, gate).size() >= 20;
            });
            rush.run();

            assertThat(orderIds(current, gate)).hasSize(20);
            assertThat(current.remaining(gate)).isZero();
            String overTheLimit = "SELECT buyer FROM orders WHERE gate = ? GROUP BY buyer HAVING COUNT(*) > 2";
            assertThat(current.sql().queryForList(overTheLimit, gate)).isEmpty();
        };
    }

    /** The release may have had no table for reservations or rooms. */
    static Afterwards aStoredGateTakesReservationsAndARoom(Node old) {
        String gate = old.open("tokens=3");
        String sale = old.buy(gate, "ann");

        return current -> {
            String reserved = ReservationCases.reserve(current, gate, "bob");
            assertThat(current.remaining(gate)).isZero();
            assertThat(current.does("/reservations/pay?id=" + sale)).isTrue();
            assertThat(current.does("/reservations/cancel?id=" + reserved)).isTrue();
            assertThat(current.remaining(gate)).isEqualTo(2);

            current.post("/gates/" + gate + "/room?places=10");
            current.post("/gates/" + gate + "/acquire?member=cat&quantity=2");
            assertThat(outcome(current.acquire(gate, "dan"))).isEqualTo("gate_waiting");
        };
    }

    /** Every other member orders in a transaction. */
    private static String order(Node node, String token, String gate, int member, boolean pays) {
        String route = member % 2 == 0 ? "in-transaction" : "without-transaction";
        return outcome(node.http().bearer(token).post("/orders/" + route + "?gate=" + gate + "&pays=" + pays));
    }

    static List<String> orderIds(Node node, String gate) {
        return node.sql().queryForList("SELECT id FROM orders WHERE gate = ?", String.class, gate);
    }
}
