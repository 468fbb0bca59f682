package example;

import dev.guard.gate.Audit;
import dev.guard.gate.GateSpec;
import dev.guard.gate.GateStatus;
import dev.guard.gate.Gates;
import dev.guard.gate.Permit;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The {@link Gates} bean over HTTP. Permits travel encoded. */
@RestController
@RequestMapping("/gates/{key}")
class GateRoutes {
    private final Gates gates;

    GateRoutes(Gates gates) {
        this.gates = gates;
    }

    @PostMapping("/open")
    boolean open(
            @PathVariable String key,
            @RequestParam long tokens,
            @RequestParam Optional<Long> limit,
            @RequestParam Optional<Duration> cooldown) {
        GateSpec spec = GateSpec.of(key, tokens)
                .opensAt(Instant.parse("2020-01-01T00:00:00.123Z"))
                .closesAt(Instant.parse("2131-01-31T00:00:00Z"))
                .holdTtl(Duration.ofMinutes(9))
                .cooldown(cooldown.orElse(null));
        return gates.open(limit.map(spec::perMemberLimit).orElse(spec));
    }

    @PostMapping("/reset")
    void reset(@PathVariable String key, @RequestParam long tokens) {
        gates.reset(GateSpec.of(key, tokens));
    }

    @PostMapping("/restock")
    void restock(@PathVariable String key, @RequestParam long delta) {
        gates.restock(key, delta);
    }

    @PostMapping("/amend")
    void amend(@PathVariable String key, @RequestParam long limit) {
        gates.amend(key, spec -> spec.perMemberLimit(limit));
    }

    @PostMapping("/pause")
    void pause(@PathVariable String key) {
        gates.pause(key);
    }

    @PostMapping("/resume")
    void resume(@PathVariable String key) {
        gates.resume(key);
    }

    @PostMapping("/sold-out")
    void setSoldOut(@PathVariable String key, @RequestParam boolean value) {
        gates.setSoldOut(key, () -> value);
    }

    @PostMapping("/acquire")
    String acquire(
            @PathVariable String key,
            @RequestParam String member,
            @RequestParam(defaultValue = "1") int quantity,
            @RequestParam Optional<String> id) {
        return id.map(given -> gates.acquire(key, member, quantity, given))
                .orElseGet(() -> gates.acquire(key, member, quantity))
                .encode();
    }

    @PostMapping("/confirm")
    String confirm(@RequestParam String permit) {
        Permit decoded = Permit.decode(permit);
        gates.confirm(decoded);
        return decoded.id();
    }

    @PostMapping("/release")
    void release(@RequestParam String permit) {
        gates.release(Permit.decode(permit));
    }

    @PostMapping("/refund")
    boolean refund(@RequestParam String id) {
        return gates.refund(id);
    }

    /** Everything that can be read about a gate. */
    @GetMapping
    Map<String, Object> describe(@PathVariable String key) {
        GateStatus status = gates.status(key);
        GateSpec spec = status.spec();
        Audit audit = gates.audit(key);
        return Map.of(
                "total", status.total(),
                "remaining", status.remaining(),
                "held", status.held(),
                "sold", status.sold(),
                "paused", status.paused(),
                "soldOut", status.soldOut(),
                "spec",
                        List.of(
                                spec.perMemberLimit(),
                                spec.opensAt(),
                                spec.closesAt(),
                                spec.cooldown(),
                                spec.holdTtl()),
                "claimed", audit.claimed(),
                "balanced", audit.balanced(),
                "claims",
                        gates.claims(key, null, 1000).stream()
                                .map(claim -> Map.of(
                                        "permit", claim.permit().encode(),
                                        "confirmedAt", claim.confirmedAt(),
                                        "refunded", claim.refunded()))
                                .toList());
    }
}
