package example;

import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.OnStoreFailure;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.ratelimit.NamedLimits;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Date;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Service;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** One route for each way to name a bucket. Each admits a caller three times a day. */
@RestController
@RequestMapping("/limits")
class LimitRoutes {
    private static final String CALLER = "#{header['X-Caller']}";

    private final TokenBuckets buckets;
    private final NamedLimits limits;
    private final Exports exports;

    LimitRoutes(TokenBuckets buckets, NamedLimits limits, Exports exports) {
        this.buckets = buckets;
        this.limits = limits;
        this.exports = exports;
    }

    @GetMapping("/named")
    @RateLimiter(name = "named", key = CALLER, capacity = 3, rate = 1, period = "1d", message = "慢一点")
    void named() {}

    @GetMapping("/unnamed")
    @RateLimiter(key = CALLER, capacity = 3, rate = 1, period = "1d", onStoreFailure = OnStoreFailure.DENY)
    void unnamed() {}

    @GetMapping("/stacked")
    @RateLimiter(key = CALLER, capacity = 1, rate = 1, period = "1d", shadow = true)
    @RateLimiter(key = CALLER, capacity = 6, rate = 1, period = "1d", cost = "2", condition = "#{ip != null}")
    void stacked() {}

    @GetMapping("/overridden")
    @RateLimiter(name = "overridden", key = CALLER)
    void overridden() {}

    @GetMapping("/user-and-address")
    @RateLimiter(key = "#{user.id}:#{ip}", capacity = 3, rate = 1, period = "1d")
    void userAndAddress() {}

    @GetMapping("/path")
    void path() {}

    @GetMapping("/service")
    void service(@RequestHeader("X-Caller") String caller) {
        exports.export(
                caller + ":\\",
                LocalDate.of(2031, 1, 31),
                new Date(0),
                new BigDecimal("7.50"),
                List.of(1L, 2L),
                new Seat(DayOfWeek.MONDAY, 7));
    }

    @GetMapping("/code")
    void code(@RequestHeader("X-Caller") String caller) {
        // So large a bucket has the long stored form, and so long a key is stored as a digest.
        Limit large = Limit.of(3L << 30, 1L << 30, Duration.ofDays(1)).name("large");
        buckets.tryAcquire(List.of(Charge.of("{long key} ".repeat(20) + caller, large, 1L << 30)))
                .orThrow();
    }

    @PostMapping("/guess")
    @RateLimiter(name = "guesses", key = CALLER, capacity = 3, rate = 1, period = "1d", failuresOnly = true)
    void guess(@RequestParam boolean right) {
        if (!right) {
            throw new ResponseStatusException(HttpStatus.UNAUTHORIZED);
        }
    }

    @GetMapping("/remaining")
    long remaining(@RequestParam String name, @RequestHeader("X-Caller") String caller) {
        return limits.peek(name, caller).remaining();
    }

    @PostMapping("/refund")
    void refund(@RequestParam String name, @RequestHeader("X-Caller") String caller) {
        limits.refund(name, caller, 1);
    }

    @PostMapping("/reset")
    void reset(@RequestParam String name, @RequestHeader("X-Caller") String caller) {
        limits.reset(name, caller);
    }

    record Seat(DayOfWeek day, int number) {}

    /** The text of each of these types is part of a stored key. */
    @Service
    static class Exports {
        @RateLimiter(
                key = "#{#caller}:#{#day}:#{#time}:#{#price}:#{#ids}:#{#seat}",
                capacity = 3,
                rate = 1,
                period = "1d")
        public void export(String caller, LocalDate day, Date time, BigDecimal price, List<Long> ids, Seat seat) {}
    }
}
