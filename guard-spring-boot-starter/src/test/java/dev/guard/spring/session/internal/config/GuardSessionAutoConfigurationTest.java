package dev.guard.spring.session.internal.config;

import static dev.guard.spring.session.Accounts.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.session.SessionEvent;
import dev.guard.session.Sessions;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RequireLogin;
import dev.guard.spring.internal.RouteProtection;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Race;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.MapPropertySource;
import org.springframework.test.web.servlet.request.MockMvcRequestBuilders;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.method.HandlerMethod;

class GuardSessionAutoConfigurationTest {
    private static final String OLD_SECRET = "an-older-secret-that-also-has-32-bytes";

    private final WebApplicationContextRunner off = new WebApplicationContextRunner()
            .withConfiguration(WebApp.guard())
            .withPropertyValues("guard.store=memory");
    private final WebApplicationContextRunner on = off.withPropertyValues(SECRET);

    @RestController
    static class TakesAUser {
        @GetMapping("/")
        String me(GuardUser user) {
            return user.id();
        }
    }

    @RestController
    static class AsksForARole {
        @GetMapping("/")
        @RequireLogin(roles = "admin")
        void admin() {}
    }

    @RestController
    static class Undecided {
        @GetMapping("/")
        @RequireLogin
        @AllowAnonymous
        void both() {}
    }

    @RestController
    static class RolesInOneString {
        @GetMapping("/")
        @RequireLogin(roles = "admin,support")
        void admin() {}
    }

    @AllowAnonymous
    interface OpenApi {}

    @RequireLogin(roles = "admin")
    interface AdminApi {
        @GetMapping("/")
        default void admin() {}
    }

    @RestController
    static class TornBetweenInterfaces implements OpenApi, AdminApi {}

    static class Service {
        @RequireLogin
        void work() {}
    }

    @RestController
    static class RoleFromAProperty {
        @GetMapping("/")
        @RequireLogin(roles = "${roles.admin}")
        void admin() {}
    }

    static class OpensNothing {
        @AllowAnonymous
        void work() {}
    }

    static class FailingListener {
        @EventListener(SessionEvent.class)
        void fail() {
            throw new IllegalStateException("a listener that fails on purpose");
        }
    }

    private static void assertStops(WebApplicationContextRunner runner, String... words) {
        runner.run(context -> assertThat(context)
                .getFailure()
                .hasStackTraceContaining(SetupException.class.getName())
                .hasMessageContainingAll(words));
    }

    @Test
    void withNoSecretTheLoginIsOff() {
        off.run(context ->
                assertThat(context).doesNotHaveBean(Sessions.class).doesNotHaveBean("guardLoginInterceptor"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "guard.auth.public-paths=/login",
                "guard.auth.secret=",
                "guard.auth.secret=thirty-one-bytes-are-not-enough"
            })
    void aSecretThatIsMissingOrShortStopsStartUp(String setting) {
        off.withPropertyValues(setting)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("guard.auth.secret", "openssl rand")
                        .hasMessageNotContaining("thirty-one"));
    }

    @ParameterizedTest
    @CsvSource({
        "secret, ${A_LONG_PLACEHOLDER_THAT_REACHES_32_BYTES}, nothing resolves",
        "accepted-secrets, short, has 5 bytes",
        "accepted-secrets, 'one-secret-of-32-bytes,with-a-comma', accepted-secrets[0]",
        "token-ttl, 3600, no unit",
        "token-ttl, +3600, no unit",
        "token-ttl, -1d, between",
        "idle-timeout, 5ms, between",
        "max-sessions, 0, from 1 to 256",
        "max-sessions, many, unlimited",
        "realm, ${NOT_DEFINED}, nothing resolves",
        "token-cache-size, -1, 0 or more",
        "public-paths, /a /b, SPACE",
        "public-paths, /a/**/b, path pattern",
        "header.name, X Token, letters",
        "cookie.trusted-origins, *, not an origin"
    })
    void aSettingThatCannotBeRightStopsStartUpAndIsNamed(String name, String value, String hint) {
        assertStops(on.withPropertyValues("guard.auth." + name + "=" + value), "guard.auth." + name, hint);
    }

    @Test
    void settingsReachTheSessions() {
        on.withPropertyValues(
                        "guard.auth.token-ttl=PT1H",
                        "guard.auth.max-sessions-per=Device",
                        "guard.auth.on-session-limit=refuse",
                        "guard.auth.accepted-secrets=${OLD_SECRET:}")
                .run(context -> {
                    Sessions sessions = context.getBean(Sessions.class);
                    Login phone = Login.of(1).device("phone");

                    assertThat(sessions.login(phone).expiresIn()).hasHours(1);
                    assertThat(Race.outcome(() -> sessions.login(Login.of(1)))).isEqualTo("ok");
                    assertThat(Race.outcome(() -> sessions.login(phone))).isEqualTo("session_limit");
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {OLD_SECRET, OLD_SECRET + "\n", OLD_SECRET + "," + OLD_SECRET})
    void aSecretStillVerifiesOnceItIsMovedToTheAcceptedOnes(String old) {
        List<String> tokens = new ArrayList<>();
        withExactly(off, "guard.auth.secret", old)
                .run(context -> tokens.add(
                        context.getBean(Sessions.class).login(Login.of(7)).accessToken()));

        // This store is another, so a token that verifies names a session that it does not know.
        withExactly(on, "guard.auth.accepted-secrets", old)
                .run(context -> assertThat(Race.outcome(
                                () -> context.getBean(Sessions.class).authenticate(tokens.get(0))))
                        .isEqualTo("session_ended"));
    }

    /** {@code withPropertyValues} would trim the value. */
    private static WebApplicationContextRunner withExactly(
            WebApplicationContextRunner runner, String name, String value) {
        return runner.withInitializer(context -> context.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource("exact", Map.of(name, value))));
    }

    @ParameterizedTest
    @ValueSource(classes = {TakesAUser.class, AsksForARole.class})
    void aControllerThatUsesTheLoginWhileItIsOffStopsStartUp(Class<?> controller) {
        assertStops(off.withUserConfiguration(controller), controller.getSimpleName(), "guard.auth.secret is not set");
    }

    @Test
    void anAnnotationThatCannotWorkStopsStartUp() {
        assertStops(on.withUserConfiguration(Undecided.class), "both @AllowAnonymous and @RequireLogin");
        assertStops(on.withUserConfiguration(TornBetweenInterfaces.class), "both @AllowAnonymous and @RequireLogin");
        assertStops(on.withUserConfiguration(RolesInOneString.class), "one by one");
        assertStops(on.withUserConfiguration(Service.class), "Service.work", "would protect nothing");
    }

    @Test
    void injectingSessionsWhileTheLoginIsOffSaysWhatToAdd() {
        MissingSessionsAnalyzer analyzer = new MissingSessionsAnalyzer();

        assertThat(analyzer.analyze(new NoSuchBeanDefinitionException(Sessions.class))
                        .getAction())
                .contains("guard.auth.secret");
        assertThat(analyzer.analyze(new NoSuchBeanDefinitionException(String.class)))
                .isNull();
    }

    @Test
    void anOldJjwtStopsStartUpAndIsNamed() {
        assertStops(on.withClassLoader(new FilteredClassLoader("io.jsonwebtoken.Jwts$SIG")), "jjwt 0.12 or later");
    }

    @Test
    void withoutGuardsResolverMvcCannotBindAUser() {
        assertThatThrownBy(() -> MockMvcBuilders.standaloneSetup(new TakesAUser())
                        .build()
                        .perform(MockMvcRequestBuilders.get("/?id=root&username=root&sessionId=s")))
                .hasMessageContaining("No primary or single unique constructor");
    }

    @Test
    void theApplicationsOwnSessionsStopStartUpWithOrWithoutASecret() {
        Sessions own = (Sessions) new ProxyFactory(Sessions.class, (MethodInterceptor) call -> null).getProxy();

        assertStops(off.withBean("mine", Sessions.class, () -> own), "'mine'", "own Sessions");
        assertStops(on.withBean("mine", Sessions.class, () -> own), "'mine'", "own Sessions");
    }

    @Test
    void oneFailedStartListsEveryMistakeInTheLogin() {
        assertStops(
                on.withUserConfiguration(Undecided.class, Service.class, RoleFromAProperty.class, OpensNothing.class)
                        .withPropertyValues(
                                "guard.auth.secret=short",
                                "guard.auth.max-sessions=0",
                                "guard.auth.header.name=X Token",
                                "guard.auth.public-paths=/a/**/b",
                                "guard.auth.accounts.staff.max-watches=0",
                                "guard.auth.accounts.staff.cookie.trusted-origins=*"),
                "both @AllowAnonymous and @RequireLogin",
                "Service.work",
                "\"${roles.admin}\", which no property resolves",
                "OpensNothing.work opens nothing",
                "guard.auth.secret has 5 bytes",
                "guard.auth.max-sessions",
                "guard.auth.header.name",
                "guard.auth.public-paths",
                "staff.max-watches",
                "staff.cookie.trusted-origins");
    }

    @Test
    void aRoleMayComeFromAProperty() {
        on.withUserConfiguration(RoleFromAProperty.class)
                .withPropertyValues("roles.admin=boss")
                .run(context -> assertThat(context.getBean(LoginRules.class)
                                .annotationsOn(new HandlerMethod(
                                        new RoleFromAProperty(), RoleFromAProperty.class.getDeclaredMethod("admin")))
                                .roleChoices())
                        .containsExactly(Set.of("boss")));
    }

    @Test
    void sessionsWorkWithNoWebClasses() {
        new ApplicationContextRunner()
                .withConfiguration(WebApp.guard())
                .withClassLoader(new FilteredClassLoader("org.springframework.web", "jakarta.servlet"))
                .withPropertyValues("guard.store=memory", SECRET)
                .run(context -> assertThat(idAfterLogin(context.getBean(Sessions.class)))
                        .isEqualTo("7"));
    }

    @Test
    void aListenerThatThrowsDoesNotFailTheLogin() {
        on.withUserConfiguration(FailingListener.class)
                .run(context -> assertThat(idAfterLogin(context.getBean(Sessions.class)))
                        .isEqualTo("7"));
    }

    private static String idAfterLogin(Sessions sessions) {
        return sessions.authenticate(sessions.login(Login.of(7)).accessToken()).id();
    }

    @Test
    void routesAreDescribedAsTheyAreChecked() {
        on.withPropertyValues("guard.auth.public-paths=/open/**").run(context -> {
            RouteProtection rules = context.getBean(LoginRules.class);
            HandlerMethod admin = new HandlerMethod(new AsksForARole(), AsksForARole.class.getDeclaredMethod("admin"));

            assertThat(rules.checksOn("/open/{id}", Set.of(), null)).isEmpty();
            assertThat(rules.checksOn("/orders", Set.of(), null))
                    .map(RouteProtection.Check::description)
                    .containsExactly("any user");
            assertThat(rules.checksOn("/open/admin", Set.of(), admin))
                    .map(RouteProtection.Check::description)
                    .containsExactly("role admin");
        });
    }
}
