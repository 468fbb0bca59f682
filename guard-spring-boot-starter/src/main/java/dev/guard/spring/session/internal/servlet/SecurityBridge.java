package dev.guard.spring.session.internal.servlet;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.guard.session.GuardUser;
import dev.guard.session.internal.Grants;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.request.RequestView;
import dev.guard.spring.internal.routes.Routes;
import dev.guard.spring.internal.servlet.RequestUser;
import dev.guard.spring.session.internal.AccessReader;
import dev.guard.spring.session.internal.AccessRefusals;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.NamedPermissions;
import dev.guard.spring.session.internal.Permissions;
import dev.guard.spring.session.internal.RoutesAhead;
import dev.guard.spring.session.internal.WebAccounts;
import dev.guard.spring.web.RefusalWriter;
import dev.guard.spring.web.internal.servlet.RefusalResponder;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.LogoutConfigurer;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.security.web.access.ExceptionTranslationFilter;
import org.springframework.security.web.access.intercept.AuthorizationFilter;
import org.springframework.security.web.authentication.logout.LogoutFilter;
import org.springframework.util.function.SingletonSupplier;

/** What {@code GuardSecurity} adds to a filter chain. */
public final class SecurityBridge {
    private SecurityBridge() {}

    public static void init(HttpSecurity http) throws Exception {
        ChainDenials denials = denialsIn(http);
        http.exceptionHandling(handling -> handling.defaultAuthenticationEntryPointFor(
                        (request, response, denial) -> denials.answerAnonymous(request, response),
                        request -> RequestUser.refusal(request) != null)
                .defaultAccessDeniedHandlerFor(
                        (request, response, denial) -> denials.answerUser(request, response),
                        request -> RequestUser.accepted(request) != null));
        addToLogout(http);
    }

    private static ChainDenials denialsIn(HttpSecurity http) {
        return new ChainDenials(
                contextOf(http).getBean(RefusalWriter.class), loginBean(http, AccessRefusals.class), routesIn(http));
    }

    /** One for each chain, since it builds an index of the routes. */
    private static RoutesAhead routesIn(HttpSecurity http) {
        if (http.getSharedObject(RoutesAhead.class) == null) {
            http.setSharedObject(
                    RoutesAhead.class,
                    new RoutesAhead(
                            loginBean(http, LoginRules.class),
                            loginBean(http, WebAccounts.class),
                            contextOf(http).getBean(Routes.class)));
        }
        return http.getSharedObject(RoutesAhead.class);
    }

    @SuppressWarnings("unchecked") // a class literal has no type arguments
    private static void addToLogout(HttpSecurity http) {
        LogoutConfigurer<HttpSecurity> logout = http.getConfigurer(LogoutConfigurer.class);
        if (logout != null) {
            logout.addLogoutHandler(sessionLogout(http));
        }
    }

    private static SessionLogout sessionLogout(HttpSecurity http) {
        return new SessionLogout(loginBean(http, LoginRules.class), loginBean(http, RequestLogin.class));
    }

    public static void configure(
            HttpSecurity http,
            SecurityContextHolderStrategy holder,
            @Nullable Function<GuardUser, @Nullable Object> principals,
            Set<String> namedInChain) {
        ChainAccounts accounts = new ChainAccounts(
                loginBean(http, LoginRules.class),
                loginBean(http, WebAccounts.class),
                routesIn(http),
                new MvcChoice(contextOf(http)),
                loginBean(http, RequestLogin.class));
        // Before the logout, so that the application's logout handlers are told who is leaving.
        http.addFilterBefore(
                new GuardAuthenticationFilter(
                        accounts, holder, principals, permissionsIn(http, namedInChain), sessionLogout(http)),
                LogoutFilter.class);
        http.addFilterAfter(
                new DenialCauseFilter(contextOf(http).getBean(RefusalResponder.class), denialsIn(http), holder),
                ExceptionTranslationFilter.class);
        // Last, because Spring Security wraps the request to give it a principal, and its matchers may copy every
        // attribute.
        http.addFilterAfter(new LateUserFilter(), AuthorizationFilter.class);
    }

    /** Gives a user's grants, and each permission that the application names and that one of them covers. */
    private static BiFunction<GuardUser, RequestView, Supplier<Collection<String>>> permissionsIn(
            HttpSecurity http, Set<String> namedInChain) {
        Permissions permissions = loginBean(http, Permissions.class);
        ConfigurableListableBeanFactory beans =
                (ConfigurableListableBeanFactory) contextOf(http).getAutowireCapableBeanFactory();
        // Not now: the PermissionSource may need a bean that is defined beside this chain.
        SingletonSupplier<Set<String>> named = SingletonSupplier.of(() -> {
            Set<String> names = new LinkedHashSet<>(namedInChain);
            names.addAll(
                    NamedPermissions.in(beans, new AccessReader(contextOf(http).getEnvironment())));
            return names;
        });
        // Many users hold the same grants, and an application may name hundreds of permissions.
        LoadingCache<Grants, Collection<String>> authorities = Caffeine.newBuilder()
                .maximumSize(1_000)
                .executor(Runnable::run)
                .build(grants -> Stream.concat(
                                grants.names().stream(), named.obtain().stream().filter(grants::cover))
                        .distinct()
                        .toList());
        return (user, request) -> {
            if (!permissions.exist()) {
                return List::of;
            }
            Supplier<Grants> grants = permissions.of(user, request);
            return () -> authorities.get(grants.get());
        };
    }

    private static <T> T loginBean(HttpSecurity http, Class<T> type) {
        return contextOf(http).getBeanProvider(type).getIfAvailable(() -> {
            throw new SetupException(
                    "A filter chain uses GuardSecurity, but the login is off because guard.auth.secret is not set.",
                    AuthSettings.HOW_TO_MAKE_A_SECRET);
        });
    }

    private static ApplicationContext contextOf(HttpSecurity http) {
        return http.getSharedObject(ApplicationContext.class);
    }
}
