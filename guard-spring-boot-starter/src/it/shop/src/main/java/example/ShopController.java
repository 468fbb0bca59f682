package example;

import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.session.Tokens;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.SeckillGate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The README quotes this. */
@RestController
class ShopController {
    private final Sessions sessions;
    private final Users users;
    private final Orders orders;

    ShopController(Sessions sessions, Users users, Orders orders) {
        this.sessions = sessions;
        this.users = users;
        this.orders = orders;
    }

    @PostMapping("/login")
    @AllowAnonymous
    @RateLimiter(key = "login:#{@users.lockKey(#request.username)}", capacity = 5, rate = 5, period = "1h")
    @RateLimiter(key = "login-from:#{ip}", capacity = 100, rate = 100, period = "1h")
    Tokens login(@RequestBody LoginRequest request) {
        User user = users.verify(request.username(), request.password());
        return sessions.login(Login.of(user.id()).roles(user.roles()));
    }

    @PostMapping("/logout")
    void logout(GuardUser user) {
        sessions.logout(user);
    }

    @PostMapping("/orders/{item}")
    @SeckillGate(key = "#{#item}")
    @Transactional
    Order buy(GuardUser user, @PathVariable String item) {
        return orders.place(user.id(), item);
    }

    record LoginRequest(String username, String password) {}
}
