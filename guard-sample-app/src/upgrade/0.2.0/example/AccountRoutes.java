package example;

import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.SessionInfo;
import dev.guard.session.SessionPage;
import dev.guard.session.Sessions;
import dev.guard.session.Tokens;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RequireLogin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Types of account, session data, and who is online. */
@RestController
class AccountRoutes {
    private final Sessions sessions;

    AccountRoutes(Sessions sessions) {
        this.sessions = sessions;
    }

    @GetMapping({"/staff/data", "/buyer/data"})
    @RequireLogin
    Map<String, Object> data(GuardUser user) {
        return Map.of("id", user.qualifiedId(), "data", user.data());
    }

    @GetMapping({"/staff/once", "/buyer/once"})
    @RequireLogin
    @RateLimiter(key = "#{user.id}", capacity = 1, rate = 1, period = "1d")
    void once() {}

    @PostMapping("/accounts/{account}/login")
    Tokens login(@PathVariable String account, @RequestParam String user) {
        return sessions.forAccount(account)
                .login(Login.of(user).data("name", "李 四:").data("floor", 3).ttl(Duration.ofDays(30)));
    }

    @PostMapping("/accounts/{account}/refresh")
    Tokens refresh(@PathVariable String account, @RequestParam String token) {
        return sessions.forAccount(account).refresh(token);
    }

    @PostMapping("/accounts/{account}/floor")
    void setFloor(@PathVariable String account, @RequestParam String user, @RequestParam int floor) {
        sessions.forAccount(account).setData(user, "floor", floor);
    }

    @PostMapping("/accounts/{account}/ban")
    void ban(@PathVariable String account, @RequestParam String user) {
        sessions.forAccount(account).ban(user, Duration.ofDays(1));
    }

    @PostMapping("/accounts/{account}/kick")
    void kick(@PathVariable String account, @RequestParam String user) {
        sessions.forAccount(account).kick(user);
    }

    /** Pages through the whole index, and describes the sessions of the users whose ids start with the prefix. */
    @GetMapping("/accounts/{account}/online")
    List<String> online(@PathVariable String account, @RequestParam String prefix) {
        List<SessionInfo> all = new ArrayList<>();
        String cursor = null;
        do {
            SessionPage page = sessions.forAccount(account).online(cursor, 10);
            all.addAll(page.sessions());
            cursor = page.next();
        } while (cursor != null);
        return all.stream()
                .filter(each -> each.userId().startsWith(prefix))
                .map(each -> each.userId() + " " + each.sessionId() + " " + each.expiresAt() + " " + each.data("name"))
                .sorted()
                .toList();
    }
}
