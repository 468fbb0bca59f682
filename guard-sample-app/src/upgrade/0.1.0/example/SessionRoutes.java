package example;

import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.SessionEvent;
import dev.guard.session.SessionInfo;
import dev.guard.session.Sessions;
import dev.guard.session.Tokens;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RequireLogin;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/sessions")
class SessionRoutes {
    private final Sessions sessions;
    private final Queue<SessionEvent> events = new ConcurrentLinkedQueue<>();

    SessionRoutes(Sessions sessions) {
        this.sessions = sessions;
    }

    @EventListener
    void remember(SessionEvent event) {
        events.add(event);
    }

    @GetMapping("/events")
    List<String> events(@RequestParam String user) {
        return events.stream()
                .filter(event -> event.userId().equals(user))
                .map(event -> event.type() + " " + event.device())
                .toList();
    }

    @PostMapping("/login")
    @AllowAnonymous
    Tokens login(@RequestParam String user, @RequestParam(defaultValue = "web") String device) {
        return sessions.login(Login.of(user)
                .username("张三")
                .device(device)
                .roles("buyer", "a:b c")
                .claim("tenant", 7));
    }

    @PostMapping("/refresh")
    Tokens refresh(@RequestParam String token) {
        return sessions.refresh(token);
    }

    @GetMapping("/me")
    @RequireLogin
    GuardUser me() {
        return GuardContext.currentUser();
    }

    @GetMapping("/anyone")
    String anyone(Optional<GuardUser> user) {
        return user.map(GuardUser::id).orElse("nobody");
    }

    @GetMapping("/admin")
    @RequireLogin(roles = "admin")
    void admin() {}

    @GetMapping
    List<SessionInfo> list(@RequestParam String user) {
        return sessions.list(user);
    }

    @PostMapping("/logout")
    void logout(GuardUser user) {
        sessions.logout(user);
    }

    @PostMapping("/kick-others")
    void kickOthers(@RequestParam String token) {
        sessions.kickOthers(sessions.authenticate(token));
    }

    @PostMapping("/roles")
    void setRoles(@RequestParam String user, @RequestParam List<String> roles) {
        sessions.setRoles(user, roles);
    }

    @PostMapping("/ban")
    void ban(@RequestParam String user) {
        sessions.ban(user, Duration.ofDays(1));
    }

    @GetMapping("/ban")
    String bannedUntil(@RequestParam String user) {
        return sessions.bannedUntil(user).map(Instant::toString).orElse("not banned");
    }

    @PostMapping("/unban")
    void unban(@RequestParam String user) {
        sessions.unban(user);
    }
}
