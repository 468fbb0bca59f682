package dev.guard.spring.internal.startup.reactive;

import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.session.internal.LoginRules;
import java.util.List;
import org.springframework.context.ApplicationContext;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.WebFilterChainProxy;
import org.springframework.security.web.server.authorization.AuthorizationWebFilter;

/** Looks for a Spring Security chain that would judge Guard's users. Loaded only where Spring Security is present. */
final class SecurityCheck {

    private SecurityCheck() {}

    static void run(ApplicationContext context) {
        if (context.containsBean(LoginRules.CHECK_BEAN) && authorizes(context)) {
            SetupMistakes.of(context)
                    .add(
                            "Spring Security authorizes this WebFlux application's requests before Guard checks their tokens,"
                                    + " and takes Guard's users as anonymous: the bridge needs Spring MVC.",
                            "Declare a SecurityWebFilterChain with no authorizeExchange, and use guard.auth.public-paths and"
                                    + " @RequireLogin. Or let Spring Security log users in, and remove guard.auth.");
        }
    }

    /** With no chain of the application's, Spring Security makes one that asks everyone for a login. */
    private static boolean authorizes(ApplicationContext context) {
        List<SecurityWebFilterChain> chains =
                context.getBeanProvider(SecurityWebFilterChain.class).stream().toList();
        return chains.isEmpty()
                ? context.getBeanNamesForType(WebFilterChainProxy.class).length > 0
                : chains.stream()
                        .flatMap(chain -> chain.getWebFilters().toStream())
                        .anyMatch(AuthorizationWebFilter.class::isInstance);
    }
}
