package dev.guard.spring.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.ratelimit.CalendarPeriod;
import dev.guard.ratelimit.Decision;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.annotation.RequireLogin;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import dev.guard.testing.Race;
import dev.guard.testing.RedisServer;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The manual's examples, on a servlet node and a WebFlux node that share a Redis. */
class LockoutsOnTwoNodesTest {
    private static final AtomicInteger runs = new AtomicInteger();

    /** A zone in which it is about noon, so that no day ends during a test. */
    private static ZoneOffset zone;

    private static List<WebApp> nodes;

    record LoginForm(String username, String password) {}

    record Refund(long orderId, long cents) {}

    @RestController
    static class BackOffice {
        @PostMapping("/login")
        @RateLimiter(
                name = "login-failures",
                key = "#form.username.strip().toLowerCase()",
                capacity = 5,
                rate = 5,
                period = "10m",
                failuresOnly = true,
                resetOnSuccess = true,
                lockFor = "10m")
        String login(@RequestBody LoginForm form) {
            if (!passwordIsRight(form)) {
                throw new ResponseStatusException(HttpStatus.UNAUTHORIZED);
            }
            return "Welcome";
        }

        @PostMapping("/codes/{phone}")
        @RateLimiter(name = "sms-minute", key = "#phone", capacity = 1, rate = 1, period = "1m")
        @RateLimiter(name = "sms-day", key = "#phone", capacity = 5, resetsEach = "day")
        void sendCode(@PathVariable String phone) {
            runs.incrementAndGet();
        }

        @PostMapping({"/staff/notes", "/notes"})
        @RequireLogin
        @RejectDuplicates(within = "1m")
        void note() {}

        @PostMapping("/refunds")
        @RejectDuplicates(within = "1m")
        void refund(@RequestBody Refund refund) {
            runs.incrementAndGet();
        }
    }

    private static boolean passwordIsRight(LoginForm form) {
        runs.incrementAndGet();
        return form.password().equals("right");
    }

    @BeforeAll
    static void start() {
        zone = ZoneOffset.ofHours(12 - LocalTime.now(ZoneOffset.UTC).getHour());
        String prefix = "lockouts-" + UUID.randomUUID() + ":";
        nodes = List.of(WebApp.of(BackOffice.class), WebApp.of(BackOffice.class).onWebFlux());
        nodes.forEach(node -> node.withRedis(RedisServer.shared(), prefix)
                .with("guard.zone=" + zone, "guard.rate-limit.limits.sms-minute.capacity=100")
                .with(
                        "guard.auth.secret=0123456789abcdef0123456789abcdef",
                        "guard.auth.mode=annotated",
                        "guard.auth.accounts.staff.paths=/staff/**")
                .start());
    }

    @AfterAll
    static void stop() {
        nodes.forEach(WebApp::close);
    }

    @BeforeEach
    void countAfresh() {
        runs.set(0);
    }

    private static List<Http.Response> sixtyFourAtOnce(String path, Object body) {
        List<Http> clients = nodes.stream().map(WebApp::http).toList();
        return Race.of(64, i -> clients.get(i % 2).post(path, body));
    }

    @Test
    void sixtyFourParallelWrongPasswordsGetExactlyFiveTries() {
        List<Http.Response> answers = sixtyFourAtOnce("/login", new LoginForm(" Alice", "wrong"));

        assertThat(runs).hasValue(5);
        assertThat(answers).filteredOn(answer -> answer.status() == 429).hasSize(59);
        assertThat(nodes)
                .allMatch(node -> node.http()
                                .post("/login", new LoginForm("alice", "right"))
                                .status()
                        == 429);

        NamedLimits limits = nodes.get(0).bean(NamedLimits.class);
        Duration lockedFor =
                limits.peek("login-failures", "alice").quotas().get(0).lockedFor();
        limits.reset("login-failures", "alice");

        assertThat(lockedFor).isBetween(Duration.ofMinutes(9), Duration.ofMinutes(10));
        assertThat(nodes.get(0)
                        .http()
                        .post("/login", new LoginForm("alice", "right"))
                        .body())
                .isEqualTo("Welcome");
    }

    @Test
    void sixtyFourIdenticalSubmitsRunOnce() {
        List<Http.Response> answers = sixtyFourAtOnce("/refunds", new Refund(7, 1200));

        assertThat(runs).hasValue(1);
        assertThat(answers).filteredOn(answer -> answer.status() == 409).hasSize(63);
    }

    @Test
    void staffSevenAndCustomerSevenAreTwoCallers() {
        Sessions sessions = nodes.get(0).bean(Sessions.class);
        String customer = sessions.login(Login.of(7)).accessToken();
        String staff = sessions.forAccount("staff").login(Login.of(7)).accessToken();

        assertThat(nodes)
                .map(node -> node.http().bearer(customer).post("/notes").status())
                .containsExactly(200, 409);
        assertThat(nodes)
                .map(node -> node.http().bearer(staff).post("/staff/notes").status())
                .containsExactly(200, 409);
    }

    @Test
    void aDailyQuotaAdmitsItsCapacityAndSendsTheRestToMidnightInGuardsZone() {
        List<Http.Response> answers = sixtyFourAtOnce("/codes/13800000000", Map.of());

        assertThat(runs).hasValue(5);
        long untilMidnight = 86_400L - LocalTime.now(zone).toSecondOfDay();
        assertThat(answers)
                .filteredOn(answer -> answer.status() == 429)
                .hasSize(59)
                .allSatisfy(answer -> assertThat(Long.valueOf(answer.header("Retry-After")))
                        .isBetween(untilMidnight - 2, untilMidnight + 120));
    }

    @Test
    void codeLocksAndCountsDaysToo() {
        TokenBuckets buckets = nodes.get(0).bean(TokenBuckets.class);
        assertThat(List.of("0", "1", "2", "3", "right", "4", "5", "6", "7", "8", "right"))
                .map(password -> Race.outcome(() -> check(buckets, new LoginForm("bob", password))))
                .containsOnlyOnce("rate_limited")
                .endsWith("rate_limited");

        Limit daily = Limit.resetsEach(5, CalendarPeriod.DAY).name("sms-day");
        assertThat(buckets.tryAcquire("sms:139", daily).remaining()).isEqualTo(4);
    }

    private static void check(TokenBuckets buckets, LoginForm form) {
        Duration tenMinutes = Duration.ofMinutes(10);
        Limit tries = Limit.of(5, 5, tenMinutes).lockFor(tenMinutes).resetOnSuccess(true);
        Decision decision =
                buckets.tryAcquire("password:" + form.username(), tries).orThrow();
        if (passwordIsRight(form)) {
            buckets.succeeded(decision);
        }
    }
}
