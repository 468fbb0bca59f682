package example;

import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.ratelimit.NamedLimits;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Locks, calendar quotas and duplicate submits. */
@RestController
@RequestMapping("/limits")
class LockRoutes {
    private static final String CALLER = "#{header['X-Caller']}";

    private final NamedLimits limits;
    private final Set<String> hanging = ConcurrentHashMap.newKeySet();

    LockRoutes(NamedLimits limits) {
        this.limits = limits;
    }

    /** The bucket refills at once, so only the lock refuses. */
    @PostMapping("/password")
    @RateLimiter(
            name = "password",
            key = CALLER,
            capacity = 1,
            rate = 1,
            period = "1ms",
            resetOnSuccess = true,
            lockFor = "1h")
    void password(@RequestParam boolean right) {
        if (!right) {
            throw new ResponseStatusException(HttpStatus.UNAUTHORIZED);
        }
    }

    @PostMapping("/three-tries")
    @RateLimiter(key = CALLER, capacity = 3, rate = 1, period = "1d", resetOnSuccess = true, lockFor = "1h")
    void threeTries(@RequestParam boolean right) {
        password(right);
    }

    @GetMapping("/locked-minutes")
    long lockedMinutes(@RequestHeader("X-Caller") String caller) {
        return limits.peek("password", caller).quotas().get(0).lockedFor().toMinutes();
    }

    @GetMapping("/daily")
    @RateLimiter(name = "daily", key = CALLER, capacity = 3, resetsEach = "day")
    void daily() {}

    record Form(String order, BigDecimal amount, List<String> items) {}

    @PostMapping("/form")
    @RejectDuplicates(within = "1h")
    void form(@RequestBody Form form) {}

    @PostMapping("/keyed-form")
    @RejectDuplicates(key = "#order", within = "1h")
    void keyedForm(@RequestParam String order, @RequestParam boolean hangs) throws InterruptedException {
        if (hangs) {
            hanging.add(order);
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    @GetMapping("/hanging")
    boolean isHanging(@RequestParam String order) {
        return hanging.contains(order);
    }
}
