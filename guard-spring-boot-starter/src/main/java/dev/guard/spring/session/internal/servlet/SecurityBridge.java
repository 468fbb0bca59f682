package dev.guard.spring.session.internal.servlet;

import dev.guard.session.GuardUser;
import dev.guard.session.internal.Grants;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.routes.Routes;
import dev.guard.spring.internal.servlet.RequestUser;
import dev.guard.spring.internal.servlet.ServletRequestView;
import dev.guard.spring.session.internal.AccessReader;
import dev.guard.spring.session.internal.AccessRefusals;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.NamedPermissions;
import dev.guard.spring.session.internal.OpenRoutes;
import dev.guard.spring.session.internal.Permissions;
import dev.guard.spring.session.internal.WebAccounts;
import dev.guard.spring.web.RefusalWriter;
import dev.guard.spring.web.internal.servlet.RefusalResponder;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.LogoutConfigurer;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.security.web.access.ExceptionTranslationFilter;
import org.springframework.security.web.authentication.logout.LogoutFilter;
import org.springframework.util.function.SingletonSupplier;

/** What {@code GuardSecurity} adds to a filter chain. */
public final class SecurityBridge {
    private SecurityBridge() {}

    public static void init(HttpSecurity http) throws Exception {
        ChainDenials denials = denialsIn(http);
        http.exceptionHandling(handling -> handling.defaultAuthenticationEntryPointFor(
                        (request, response, denial) -> denials.answerAnonymous(request, response),
                        request -> request.getAttribute(RequestUser.REFUSAL_ATTRIBUTE) != null)
                .defaultAccessDeniedHandlerFor(
                        (request, response, denial) -> denials.answerUser(request, response),
                        request -> request.getAttribute(RequestUser.ATTRIBUTE) != null));
        addToLogout(http);
    }

    private static ChainDenials denialsIn(HttpSecurity http) {
        ApplicationContext context = contextOf(http);
        return new ChainDenials(
                context.getBean(RefusalWriter.class),
                loginBean(http, AccessRefusals.class),
                new OpenRoutes(
                        loginBean(http, LoginRules.class),
                        loginBean(http, WebAccounts.class),
                        context.getBean(Routes.class)));
    }

    @SuppressWarnings("unchecked") // a class literal has no type arguments
    private static void addToLogout(HttpSecurity http) {
        LogoutConfigurer<HttpSecurity> logout = http.getConfigurer(LogoutConfigurer.class);
        if (logout != null) {
            logout.addLogoutHandler(sessionLogout(http));
        }
    }

    private static SessionLogout sessionLogout(HttpSecurity http) {
        return new SessionLogout(loginBean(http, RequestLogin.class));
    }

    public static void configure(
            HttpSecurity http,
            SecurityContextHolderStrategy holder,
            @Nullable Function<GuardUser, @Nullable Object> principals,
            Set<String> namedInChain) {
        RequestLogin login = loginBean(http, RequestLogin.class);
        // Before the logout, so that the application's logout handlers are told who is leaving.
        http.addFilterBefore(
                new GuardAuthenticationFilter(
                        login, holder, principals, permissionsIn(http, namedInChain), sessionLogout(http)),
                LogoutFilter.class);
        http.addFilterAfter(
                new DenialCauseFilter(contextOf(http).getBean(RefusalResponder.class), denialsIn(http), holder),
                ExceptionTranslationFilter.class);
    }

    /** Gives a user's grants, and each permission that the application names and that one of their wildcards covers. */
    private static BiFunction<GuardUser, HttpServletRequest, Collection<String>> permissionsIn(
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
        return (user, request) -> {
            if (!permissions.exist()) {
                return List.of();
            }
            Grants grants = permissions.of(user, new ServletRequestView(request, null));
            Set<String> authorities = new LinkedHashSet<>(grants.names());
            if (authorities.stream().anyMatch(name -> name.endsWith("*"))) {
                named.obtain().stream().filter(grants::cover).forEach(authorities::add);
            }
            return authorities;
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
