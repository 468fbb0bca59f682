package dev.guard.spring.session;

import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.session.Tokens;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

/** The routes that most tests of the login need. */
@RestController
public class Accounts {
    public static final String SECRET = "guard.auth.secret=a-secret-for-tests-that-has-more-than-32-bytes";

    private final Sessions sessions;

    Accounts(Sessions sessions) {
        this.sessions = sessions;
    }

    static WebApp app(Class<?>... more) {
        return WebApp.of(Stream.concat(Stream.of(Accounts.class), Stream.of(more))
                        .toArray(Class<?>[]::new))
                .with(SECRET);
    }

    static String token(WebApp app, String id, String... roles) {
        return app.bean(Sessions.class).login(Login.of(id).roles(roles)).accessToken();
    }

    /** Status and code of a refusal, or else the status alone. */
    static String outcome(Http.Response response) {
        return response.status() < 400 ? "" + response.status() : response.status() + " " + response.code();
    }

    static Http as(WebApp app, String id, String... roles) {
        return app.http().bearer(token(app, id, roles));
    }

    @PostMapping("/login/{id}")
    @AllowAnonymous
    Tokens login(@PathVariable String id) {
        return sessions.login(Login.of(id).username("name of " + id).claim("tenant", 7));
    }

    @PostMapping("/logout")
    void logout(GuardUser user) {
        sessions.logout(user);
    }

    @GetMapping("/me")
    GuardUser me(GuardUser user) {
        return user;
    }

    @GetMapping("/private")
    String unannotated() {
        return "private";
    }

    @GetMapping("/attributes")
    List<String> attributes(
            @RequestAttribute String userId, @RequestAttribute String username, @RequestAttribute String token) {
        return List.of(userId, username, token, GuardContext.currentUser().id());
    }

    @GetMapping("/greeting")
    @AllowAnonymous
    String greeting(Optional<GuardUser> user) {
        return user.map(GuardUser::id).orElse("anonymous");
    }

    @GetMapping("/timetable")
    @AllowAnonymous
    String timetable() {
        return "timetable";
    }
}
