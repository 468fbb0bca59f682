package dev.guard.spring.test;

import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.test.internal.TestPermissions;
import org.springframework.test.web.reactive.server.WebTestClientConfigurer;

/**
 * Sends a {@code WebTestClient}'s requests as a user: {@code client.mutateWith(user("42"))}. No session is started.
 *
 * @since 0.2.0
 */
public final class ReactiveGuardRequests {

    private ReactiveGuardRequests() {}

    /** As the user with this id and no roles. */
    public static WebTestClientConfigurer user(String id) {
        return user(Login.of(id));
    }

    /** As the user that this login would give. A client of a real port refuses this. */
    public static WebTestClientConfigurer user(Login login) {
        return user(Sessions.DEFAULT_ACCOUNT, login);
    }

    /**
     * As that user in a type of account, with these grants. With none, the application's {@code PermissionSource} is asked.
     *
     * @since 0.2.0
     */
    public static WebTestClientConfigurer user(String account, Login login, String... permissions) {
        return (client, server, connector) -> {
            if (server == null) {
                throw new IllegalStateException("A request to a real port needs a token: get one from Sessions.login");
            }
            server.filters(filters -> filters.add(0, (exchange, chain) -> {
                exchange.getAttributes()
                        .putIfAbsent(ExchangeView.USER_ATTRIBUTE, TestPermissions.user(account, login, permissions));
                return chain.filter(exchange);
            }));
        };
    }
}
