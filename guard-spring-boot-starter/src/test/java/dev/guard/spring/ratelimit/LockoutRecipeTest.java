package dev.guard.spring.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Http;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.stereotype.Service;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The manual's lock-out, on a user table with the server's default collation. */
class LockoutRecipeTest {
    /** A collation takes some of these for the plain name, and Java's case and accent folding takes others. */
    private static final List<String> SPELLINGS = List.of(
            "%sadmin", "%sADMIN", "%sádmin", "%sadmin  ", " %sadmin", "%sa\u0301dmin", "%s\uff41dmin", "%sadm\u0131n",
            "%sadmin\u00a0", "%sad\u200bmin", "%sadmin\t", "%sadmin\u0000", "%sadmin\ud83d\ude00", "%sadmin2");

    private static JdbcTemplate table;
    private static WebApp app;

    record LoginForm(String username, String password) {}

    @Service("users")
    static class Users {
        private final JdbcTemplate sql = table;

        public @Nullable String lockKey(String username) {
            return sql.queryForObject("""
                    SELECT COALESCE(CONCAT('id:', MAX(id)), HEX(WEIGHT_STRING(COALESCE(MAX(username), ?) AS CHAR(64))))
                    FROM users WHERE username = ?""", String.class, username, username);
        }

        boolean passwordIsRight(LoginForm form) {
            return sql.queryForList("SELECT password FROM users WHERE username = ?", String.class, form.username())
                    .contains(form.password());
        }
    }

    @RestController
    static class Logins {
        private final Users users;

        Logins(Users users) {
            this.users = users;
        }

        @PostMapping("/login")
        @RateLimiter(
                name = "login-failures",
                key = "#{@users.lockKey(#form.username)}",
                capacity = 5,
                rate = 5,
                period = "10m",
                resetOnSuccess = true,
                lockFor = "10m",
                message = "{0} wrong passwords. Try again in {1} minutes.")
        String login(@RequestBody LoginForm form) {
            if (!users.passwordIsRight(form)) {
                throw new ResponseStatusException(HttpStatus.UNAUTHORIZED);
            }
            return "Welcome";
        }
    }

    @BeforeAll
    static void start() {
        table = new JdbcTemplate(new DriverManagerDataSource(Database.MARIADB.create()));
        table.execute("CREATE TABLE users (id SERIAL, username VARCHAR(64) UNIQUE, password VARCHAR(64))");
        table.execute("INSERT INTO users (username, password) VALUES ('admin', 'right'), ('alice', 'right')");
        app = WebApp.of(Users.class, Logins.class).with("guard.store=memory").start();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @BeforeEach
    void unlock() {
        app.bean(NamedLimits.class).reset("login-failures", "id:1");
    }

    private static Http.Response login(String username, String password) {
        return app.http().post("/login", new LoginForm(username, password));
    }

    private static void lock(String username) {
        assertThat(IntStream.range(0, 5).map(i -> login(username, "wrong").status())).containsOnly(401);
    }

    private static List<Integer> statusOfEachSpelling(String start, String password) {
        return SPELLINGS.stream()
                .map(spelling -> login(spelling.replace("%s", start), password).status())
                .toList();
    }

    @Test
    void noSpellingOfALockedAccountLogsIn() {
        assertThat(login("ádmin", "right").body()).as("the collation").isEqualTo("Welcome");
        lock("admin");

        assertThat(login("ádmin", "right").json().path("detail").asText())
                .isEqualTo("5 wrong passwords. Try again in 10 minutes.");
        assertThat(statusOfEachSpelling("", "right")).containsOnly(429, 401);
    }

    @Test
    void aNameThatNoAccountHasIsAnsweredAlikeInEverySpelling() {
        lock("admin");
        lock("no-admin");

        // An earlier test may have tried the spellings that are no account, but not five times.
        assertThat(statusOfEachSpelling("no-", "wrong")).isEqualTo(statusOfEachSpelling("", "wrong"));
    }

    @Test
    void aMissingUsernameIsAnInvalidRequest() {
        assertThat(app.http().post("/login", Map.of("password", "right")).code()).isEqualTo("invalid_request");
    }

    @Test
    @SuppressWarnings("NullAway") // the manual's lines
    void anOperatorUnlocksByTheSameKey() {
        NamedLimits limits = app.bean(NamedLimits.class);
        Users users = app.bean(Users.class);
        lock("Alice");

        String key = users.lockKey("alice");
        Duration lockedFor = limits.peek("login-failures", key).quotas().get(0).lockedFor();
        limits.reset("login-failures", key);

        assertThat(key).isEqualTo("id:2");
        assertThat(lockedFor).isBetween(Duration.ofMinutes(9), Duration.ofMinutes(10));
        assertThat(login("alice", "right").body()).isEqualTo("Welcome");
    }
}
