package dev.guard.spring.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RequireLogin;
import dev.guard.spring.annotation.RequireService;
import dev.guard.spring.test.GuardServiceTokens;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import dev.guard.testing.Http.Response;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** What {@code @RequireService} does on every web stack. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class RequireServiceContract {
    static final String SECRET = "guard.auth.secret=0123456789abcdef0123456789abcdef-services";

    private WebApp app;
    private String ann;

    @RestController
    static class Tickets {
        @GetMapping({"/any", "/public/any"})
        @RequireService
        String any(Optional<GuardUser> user) {
            return user.map(GuardUser::id).orElse("nobody");
        }

        @GetMapping("/listed")
        @RequireService({" Orders ", "billing"})
        void listed() {}

        @GetMapping("/both")
        @RequireService
        @RequireLogin
        void both() {}

        @GetMapping("/plain")
        void plain() {}
    }

    @RequireService({"orders", "billing"})
    interface InternalApi {}

    @RestController
    static class Internal implements InternalApi {
        @GetMapping("/internal/inherited")
        void inherited() {}

        @GetMapping("/internal/narrowed")
        @RequireService({"orders", "mail"})
        void narrowed() {}

        @GetMapping("/internal/user")
        @RequireLogin
        void user() {}

        @GetMapping("/internal/open")
        @AllowAnonymous
        void open() {}
    }

    @RestController
    @RequireLogin
    static class Members {
        @GetMapping("/members/both")
        @RequireService
        void both() {}

        @GetMapping("/members/job")
        @RequireService
        @AllowAnonymous
        void job() {}
    }

    abstract WebApp onItsStack(WebApp application);

    @BeforeAll
    void start() {
        app = onItsStack(WebApp.of(Tickets.class, Internal.class, Members.class))
                .with(SECRET, "guard.auth.public-paths=/public/**")
                .start();
        ann = app.bean(Sessions.class).login(Login.of("ann")).accessToken();
    }

    @AfterAll
    void stop() {
        app.close();
    }

    private Http from(String service) {
        return app.http().header("Guard-Service", GuardServiceTokens.of(app.context(), service));
    }

    @ParameterizedTest
    @CsvSource({
        "/any, , false, service_required",
        "/any, , true, service_required",
        "/any, mail, false, ok",
        "/public/any, , false, service_required",
        "/listed, ORDERS, false, ok",
        "/listed, mail, true, forbidden",
        "/both, orders, false, login_required",
        "/both, , true, service_required",
        "/both, orders, true, ok",
        "/plain, orders, false, login_required",
        "/internal/inherited, billing, false, ok",
        "/internal/inherited, mail, false, forbidden",
        "/internal/narrowed, orders, false, ok",
        "/internal/narrowed, billing, false, forbidden",
        "/internal/narrowed, mail, false, forbidden",
        "/internal/user, , true, service_required",
        "/internal/user, orders, false, login_required",
        "/internal/open, , false, ok",
        "/members/both, orders, false, login_required",
        "/members/job, orders, false, ok",
        "/members/job, , true, service_required"
    })
    void aRouteAdmitsTheServicesAndUsersThatItsAnnotationsName(
            String path, String service, boolean loggedIn, String outcome) {
        Http http = service == null ? app.http() : from(service);
        Response response = (loggedIn ? http.bearer(ann) : http).get(path);

        assertThat(response.status() == 200 ? "ok" : response.code()).isEqualTo(outcome);
    }

    @Test
    void aUserWhoCameAlongIsRecognised() {
        assertThat(from("orders").bearer(ann).get("/any").body()).isEqualTo("ann");
        assertThat(from("orders").get("/any").body()).isEqualTo("nobody");
    }

    @Test
    void neitherTokenWorksInTheOthersHeader() {
        String service = GuardServiceTokens.of(app.context(), "orders");

        assertThat(app.http().header("Guard-Service", ann).get("/any").code()).isEqualTo("service_required");
        assertThat(app.http().bearer(service).get("/any").code()).isEqualTo("service_required");
        assertThat(app.http().bearer(service).get("/plain").code()).isEqualTo("token_invalid");
    }

    @Test
    void theRefusalNamesItsCauseAndSpeaksBothLanguages() {
        Response refusal = app.http().header("Accept-Language", "en").get("/any");

        assertThat(refusal.status()).isEqualTo(401);
        assertThat(refusal.header("WWW-Authenticate")).isEqualTo("Guard-Service realm=\"guard\"");
        assertThat(refusal.body()).contains("Only internal services", "no Guard-Service header");
        assertThat(app.http().header("Accept-Language", "zh-CN").get("/any").body())
                .contains("内部服务");
    }
}
