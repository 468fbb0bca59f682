package dev.guard.spring.test.internal.config;

import dev.guard.session.GuardUser;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.annotation.RequireLogin;
import dev.guard.spring.annotation.RequireService;
import dev.guard.spring.annotation.SeckillGate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The controller of an application under test. */
@RestController
class Desk {
    @GetMapping("/me")
    GuardUser me(GuardUser user) {
        return user;
    }

    @GetMapping("/reports")
    @RequireLogin(roles = "admin")
    void reports() {}

    @PostMapping("/tickets")
    @RequireService("orders")
    void issue() {}

    @GetMapping("/search")
    @AllowAnonymous
    @RateLimiter(capacity = 1, rate = 1, period = "10ms")
    void search() {}

    @PostMapping("/codes")
    @AllowAnonymous
    @RejectDuplicates
    @RateLimiter(capacity = 1, resetsEach = "day")
    void sendCode() {}

    @PostMapping("/orders")
    @SeckillGate(key = "tea")
    String buy() {
        return GuardContext.currentUser().id();
    }

    @PostMapping("/bookings")
    @SeckillGate(key = "tea", payWithin = "15m")
    void book() {}
}
