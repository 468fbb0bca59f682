package dev.guard.spring.internal.aop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import dev.guard.testing.Race;
import jakarta.annotation.security.RolesAllowed;
import jakarta.validation.Constraint;
import jakarta.validation.ConstraintValidator;
import jakarta.validation.ConstraintValidatorContext;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.Payload;
import jakarta.validation.constraints.Positive;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.ResponseEntity;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Retryable;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.annotation.Secured;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;
import org.springframework.validation.annotation.Validated;

/** What runs before an annotation charges, on live proxies with Spring Security, validation and an aspect. */
class OrderOfChecksTest {

    @AutoClose
    private static final WebApp app = WebApp.of(Advice.class, Office.class, OwnAuthorization.class, Renamed.class)
            .withDatabase(Database.H2.create())
            .with("guard.gate.cooldown=1h")
            .start();

    private static final List<String> frames = new CopyOnWriteArrayList<>();

    private final String key = UUID.randomUUID().toString();
    private final Office office = app.bean(Office.class);
    private final Gates gates = app.bean(Gates.class);

    @Configuration(proxyBeanMethods = false)
    @EnableMethodSecurity(securedEnabled = true, jsr250Enabled = true)
    @EnableCaching
    @EnableRetry
    @EnableAsync
    static class Advice {
        @Bean
        CacheManager caches() {
            return new ConcurrentMapCacheManager();
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @RateLimiter(name = "office", key = "#key", capacity = 1, rate = 1, period = "1d")
    @SeckillGate(key = "#key", member = "ann")
    @interface Once {}

    @Retention(RetentionPolicy.RUNTIME)
    @interface AdminsOnly {
        boolean throwing() default true;
    }

    /** It has no order, so it runs after Guard, and inside the transaction. */
    @Aspect
    static class OwnAuthorization {
        @Around("@annotation(rule)")
        Object check(ProceedingJoinPoint call, AdminsOnly rule) throws Throwable {
            if (SecurityContextHolder.getContext().getAuthentication().getName().equals("admin")) {
                return call.proceed();
            }
            if (rule.throwing()) {
                throw new AccessDeniedException("admins only");
            }
            return ResponseEntity.status(403).build();
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Constraint(validatedBy = Noting.class)
    @interface Noted {
        String message() default "";

        Class<?>[] groups() default {};

        Class<? extends Payload>[] payload() default {};
    }

    /** Notes for each validation whether it ran in a transaction. */
    public static class Noting implements ConstraintValidator<Noted, List<Boolean>> {
        @Override
        public boolean isValid(List<Boolean> notes, ConstraintValidatorContext context) {
            return notes.add(TransactionSynchronizationManager.isActualTransactionActive());
        }
    }

    @Validated
    static class Office {

        @Once
        @PreAuthorize("hasRole('admin')")
        public void preAuthorized(String key) {}

        @Once
        @Secured("ROLE_admin")
        public void secured(String key) {}

        @Once
        @RolesAllowed("admin")
        public void rolesAllowed(String key) {}

        @Once
        @AdminsOnly
        @Transactional
        public void ownAspect(String key) {}

        @Once
        @AdminsOnly(throwing = false)
        public ResponseEntity<String> ownAspectThatAnswers(String key) {
            return ResponseEntity.ok("sold");
        }

        @Once
        @Transactional
        public void validated(String key, @Positive int seats) {}

        @Once
        @PostAuthorize("hasRole('admin')")
        public void postAuthorized(String key) {}

        @RateLimiter(name = "cached", key = "#key", capacity = 2, rate = 1, period = "1d")
        @Cacheable("answers")
        public String cached(String key) {
            return key;
        }

        @Once
        @Transactional
        public void guarded(String key, @Noted List<Boolean> notes) {}

        @Once
        @Async
        @PreAuthorize("permitAll()")
        @Retryable
        @Transactional
        public void withEverything(String key, @Positive int seats) {
            List<String> advice = new ArrayList<>(StackWalker.getInstance()
                    .walk(stack -> stack.map(frame -> ClassUtils.getShortName(frame.getClassName()))
                            .filter(
                                    name -> name.matches(
                                            "(Limit|Gate)Advisor|(AsyncExecution|AuthorizationManagerBeforeMethod|MethodValidation|RetryOperations|Transaction)Interceptor"))
                            .toList()));
            Collections.reverse(advice);
            frames.addAll(advice);
        }

        @Transactional
        public void unguarded(@Noted List<Boolean> notes) {}
    }

    interface Transfers {
        @SeckillGate(key = "#from", member = "#to")
        String move(String from, String to);
    }

    static class Renamed implements Transfers {
        @Override
        @SuppressWarnings("OverridingMethodInconsistentArgumentNamesChecker") // that is the point
        public String move(String to, String from) {
            return GuardContext.currentPermit().key();
        }
    }

    @BeforeEach
    void openGate() {
        gates.open(GateSpec.of(key, 5));
    }

    @AfterEach
    void logOut() {
        SecurityContextHolder.clearContext();
    }

    private static void logInAs(String role) {
        SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(role, "", "ROLE_" + role));
    }

    static Stream<Named<BiConsumer<Office, String>>> springSecurity() {
        return Stream.of(
                Named.of("@PreAuthorize", Office::preAuthorized),
                Named.of("@Secured", Office::secured),
                Named.of("@RolesAllowed", Office::rolesAllowed));
    }

    @ParameterizedTest
    @MethodSource("springSecurity")
    void springSecurityDeniesBeforeATokenOrACooldownIsTaken(BiConsumer<Office, String> call) {
        assertDeniedTwiceAndThenSold(call);
        logInAs("member");
        assertThatThrownBy(() -> call.accept(office, key))
                .as("with the bucket empty")
                .isInstanceOf(AccessDeniedException.class);
    }

    private void assertDeniedTwiceAndThenSold(BiConsumer<Office, String> call) {
        logInAs("member");
        for (int i = 0; i < 2; i++) {
            assertThatThrownBy(() -> call.accept(office, key)).isInstanceOf(AccessDeniedException.class);
        }
        logInAs("admin");
        call.accept(office, key);
        assertThat(gates.status(key).sold()).isOne();
        assertThat(Race.outcome(() -> call.accept(office, key))).isEqualTo("rate_limited");
    }

    @Test
    void whatAnApplicationsOwnAspectTurnsAwayIsGivenBack() {
        assertDeniedTwiceAndThenSold(Office::ownAspect);
    }

    @Test
    void alsoWhereItAnswersWithAnErrorStatus() {
        assertThat(Stream.of("member", "member", "admin"))
                .map(role -> {
                    logInAs(role);
                    return office.ownAspectThatAnswers(key).getStatusCode().value();
                })
                .containsExactly(403, 403, 200);
    }

    @Test
    void validationComesFirstToo() {
        assertThatThrownBy(() -> office.validated(key, 0)).isInstanceOf(ConstraintViolationException.class);
        office.validated(key, 1);
        assertThatThrownBy(() -> office.validated(key, 0)).isInstanceOf(ConstraintViolationException.class);
        assertThat(gates.status(key).sold()).isOne();
    }

    @Test
    void validationRunsOnceAndMovesOnlyForAnAnnotatedMethod() {
        List<Boolean> inTransaction = new ArrayList<>();
        office.guarded(key, inTransaction);
        office.unguarded(inTransaction);
        assertThat(inTransaction).containsExactly(false, true);
    }

    @Test
    void aDenialAfterTheMethodHasRunGivesNothingBack() {
        logInAs("member");
        assertThatThrownBy(() -> office.postAuthorized(key)).isInstanceOf(AccessDeniedException.class);
        assertThat(gates.status(key).sold()).isOne();
        assertThat(Race.outcome(() -> office.postAuthorized(key))).isEqualTo("rate_limited");
    }

    @Test
    void aCallThatTheGateRefusesOrACacheAnswersHasPaidItsLimit() {
        gates.pause(key);
        assertThat(Race.outcome(() -> office.validated(key, 1))).isEqualTo("gate_closed");
        assertThat(Race.outcome(() -> office.validated(key, 1))).isEqualTo("rate_limited");

        assertThat(List.of(office.cached(key), office.cached(key))).containsOnly(key);
        assertThat(Race.outcome(() -> office.cached(key))).isEqualTo("rate_limited");
    }

    @Test
    void theAdviceOfALiveProxyStandsAsTheManualListsIt() {
        office.withEverything(key, 1);
        await().until(() -> !frames.isEmpty());

        assertThat(frames.stream().distinct())
                .containsExactly(
                        "AsyncExecutionInterceptor",
                        "AuthorizationManagerBeforeMethodInterceptor",
                        "MethodValidationInterceptor",
                        "LimitAdvisor",
                        "GateAdvisor",
                        "RetryOperationsInterceptor",
                        "TransactionInterceptor");
    }

    @Test
    void aGateOnAnInterfaceReadsTheInterfacesParameterNames() {
        assertThat(app.bean(Transfers.class).move(key, "ann")).isEqualTo(key);
    }
}
