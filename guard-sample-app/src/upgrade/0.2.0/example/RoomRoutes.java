package example;

import dev.guard.gate.GateStatus;
import dev.guard.gate.Gates;
import dev.guard.gate.Place;
import dev.guard.gate.WaitingRoom;
import dev.guard.gate.WaitingRooms;
import java.time.Instant;
import java.util.Map;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Waiting rooms, and what a gate's status gained with them and with reservations. */
@RestController
@RequestMapping("/gates/{key}")
class RoomRoutes {
    private final Gates gates;
    private final WaitingRooms rooms;

    RoomRoutes(Gates gates, WaitingRooms rooms) {
        this.gates = gates;
        this.rooms = rooms;
    }

    /** With no places, it removes the room. */
    @PostMapping("/room")
    void setRoom(@PathVariable String key, @RequestParam long places) {
        gates.amend(
                key,
                spec -> spec.waitingRoom(
                        places == 0 ? null : WaitingRoom.of(places).admitPerSecond(500)));
    }

    @PostMapping("/opens-at")
    void setOpening(@PathVariable String key, @RequestParam Instant time) {
        gates.amend(key, spec -> spec.opensAt(time));
    }

    @GetMapping("/position")
    long position(@PathVariable String key, @RequestParam String member) {
        return rooms.place(key, member).map(Place::position).orElse(0L);
    }

    @PostMapping("/leave")
    void leave(@PathVariable String key, @RequestParam String member) {
        rooms.leave(key, member);
    }

    @GetMapping("/details")
    Map<String, Object> details(@PathVariable String key) {
        GateStatus status = gates.status(key);
        return Map.of(
                "remaining", status.remaining(),
                "unpaid", status.unpaid(),
                "waiting", status.waiting(),
                "room",
                        status.spec()
                                .waitingRoom()
                                .map(room -> room.places() + " places, "
                                        + room.admitPerSecond().orElse(0) + "/s")
                                .orElse("none"),
                "createdAt", status.createdAt(),
                "changedAt", status.changedAt());
    }
}
