package dev.guard.spring.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.ratelimit.Decision;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Http;
import dev.guard.testing.Race;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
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
            "%sadmin",
            "%sADMIN",
            "%sádmin",
            "%sadmin  ",
            " %sadmin",
            "%sa\u0301dmin",
            "%s\uff41dmin",
            "%sadm\u0131n",
            "%sadmin\u00a0",
            "%sad\u200bmin",
            "%sadmin\t",
            "%sadmin\u0000",
            "%sadmin\ud83d\ude00",
            "%sadmin2",
            "%sadmin" + " ".repeat(70),
            "%sadmin" + " ".repeat(70) + "x");

    private static JdbcTemplate table;
    private static WebApp app;

    record LoginForm(String username, String password) {}

    @Service("users")
    static class Users {
        private final JdbcTemplate sql = table;

        public @Nullable String lockKey(@Nullable String username) {
            if (username == null || username.length() > 64) {
                return null; // invalid_request
            }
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

    @RestController
    static class LoginsByAddress {
        @PostMapping("/login/by-address")
        @RateLimiter(name = "login-ip", key = "#{ip}", capacity = 100, rate = 100, period = "1m")
        @RateLimiter(
                name = "login-guesses",
                key = "#{ip}@#{@users.lockKey(#request.username)}",
                capacity = 5,
                rate = 5,
                period = "1h",
                failuresOnly = true)
        String login(@RequestBody LoginForm request) {
            throw new ResponseStatusException(HttpStatus.UNAUTHORIZED);
        }
    }

    @BeforeAll
    static void start() {
        table = new JdbcTemplate(new DriverManagerDataSource(Database.MARIADB.create()));
        table.execute("CREATE TABLE users (id SERIAL, username VARCHAR(64) UNIQUE, password VARCHAR(64))");
        table.execute("INSERT INTO users (username, password) VALUES ('admin', 'right'), ('alice', 'right')");
        app = WebApp.of(Users.class, Logins.class, LoginsByAddress.class)
                .with("guard.store=memory")
                .start();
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
        assertThat(IntStream.range(0, 5).map(i -> login(username, "wrong").status()))
                .containsOnly(401);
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
        assertThat(statusOfEachSpelling("", "right")).containsOnly(429, 401, 400);
    }

    @Test
    void aNameThatNoAccountHasIsAnsweredAlikeInEverySpelling() {
        lock("admin");
        lock("no-admin");

        // An earlier test may have tried the spellings that are no account, but not five times.
        assertThat(statusOfEachSpelling("no-", "wrong")).isEqualTo(statusOfEachSpelling("", "wrong"));
    }

    @Test
    void withTheAddressInTheKeyTheSpellingsStillShareABucket() {
        assertThat(Stream.of("admin", "Admin", "ádmin", "àdmin", "âdmin", "ADMÍN"))
                .map(name -> app.http()
                        .post("/login/by-address", new LoginForm(name, "wrong"))
                        .status())
                .containsExactly(401, 401, 401, 401, 401, 429);
    }

    @Test
    void codeLocksByTheSameKey() {
        assertThat(Stream.of("admin", "Admin", "ádmin", "àdmin", "âdmin", "ADMÍN"))
                .map(name -> Race.outcome(() -> check(new LoginForm(name, "wrong"))))
                .containsExactly("ok", "ok", "ok", "ok", "ok", "rate_limited");
    }

    private static void check(LoginForm form) {
        TokenBuckets buckets = app.bean(TokenBuckets.class);
        Users users = app.bean(Users.class);

        Duration tenMinutes = Duration.ofMinutes(10);
        Limit tries = Limit.of(5, 5, tenMinutes)
                .lockFor(tenMinutes)
                .resetOnSuccess(true)
                .ignoring(DataAccessException.class);
        String key = "password:" + Objects.requireNonNull(users.lockKey(form.username()));
        Decision decision = buckets.tryAcquire(key, tries).orThrow();
        try {
            if (users.passwordIsRight(form)) {
                buckets.succeeded(decision);
            }
        } catch (RuntimeException e) {
            buckets.failed(decision, e);
            throw e;
        }
    }

    @Test
    void aMissingUsernameIsAnInvalidRequest() {
        assertThat(app.http().post("/login", Map.of("password", "right")).code())
                .isEqualTo("invalid_request");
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
