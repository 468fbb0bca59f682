package dev.guard.spring.session.internal.reactive;

import dev.guard.GuardException;
import dev.guard.internal.support.Workers;
import dev.guard.session.AsyncSessions;
import dev.guard.session.GuardUser;
import dev.guard.session.Sessions;
import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.reactive.Dispatchers;
import dev.guard.spring.internal.reactive.ExchangeCheck;
import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.internal.reactive.Waits;
import dev.guard.spring.session.internal.Access;
import dev.guard.spring.session.internal.AccessRefusals;
import dev.guard.spring.session.internal.FirstLiveToken;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.Permissions;
import dev.guard.spring.session.internal.WebAccount;
import dev.guard.spring.session.internal.WebAccounts;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * The login check. In the filter it checks the token, and refuses an anonymous request that neither its path nor an
 * annotation can open. Once the handler is chosen, it judges that handler's annotations.
 */
final class LoginCheck implements ExchangeCheck {
    /** Marks an anonymous request whose path needs no login. A forward within its account, such as a gateway's to a fallback, keeps it. */
    private static final String OPEN_PATH = LoginCheck.class.getName() + ".openPath";

    /** The account whose token was looked for. */
    private static final String ACCOUNT = LoginCheck.class.getName() + ".account";

    private final LoginRules rules;
    private final WebAccounts accounts;
    private final Permissions permissions;
    private final AsyncSessions sessions;
    private final AccessRefusals refusals;
    private final Dispatchers dispatchers;

    /** The application's {@code PermissionSource} may block. */
    private final Workers permissionWorkers = new Workers("guard-permissions");

    LoginCheck(
            LoginRules rules,
            WebAccounts accounts,
            Permissions permissions,
            AsyncSessions sessions,
            AccessRefusals refusals,
            Dispatchers dispatchers) {
        this.rules = rules;
        this.accounts = accounts;
        this.permissions = permissions;
        this.sessions = sessions;
        this.refusals = refusals;
        this.dispatchers = dispatchers;
    }

    @Override
    public CheckOrder order() {
        return CheckOrder.LOGIN;
    }

    /** A rule is judged here too, since a later filter may answer the request by itself. */
    @Override
    public Mono<Void> check(ServerWebExchange exchange) {
        if (rules.hasRuleFor(new ExchangeTokenRequest(exchange))) {
            return LikelyHandler.of(exchange, dispatchers).flatMap(handler -> checkHandler(exchange, handler));
        }
        return likelyAccountOf(exchange)
                .flatMap(account -> logIn(exchange, account)
                        .then(Mono.defer(() -> userOf(exchange) != null || isOpenPath(exchange)
                                ? Mono.empty()
                                : admitAnonymous(exchange))));
    }

    /** Later filters and path limits need the user, so this looks ahead for an annotation that names an account. */
    private Mono<WebAccount> likelyAccountOf(ServerWebExchange exchange) {
        return accounts.hasOnlyTheDefault()
                ? Mono.just(accounts.named(Sessions.DEFAULT_ACCOUNT))
                : LikelyHandler.of(exchange, dispatchers).map(handler -> accounts.of(accessTo(exchange, handler)));
    }

    /** Leaves this account's user in the exchange, or none. */
    private Mono<Void> logIn(ServerWebExchange exchange, WebAccount account) {
        Map<String, Object> attributes = exchange.getAttributes();
        Object earlier = attributes.put(ACCOUNT, account);
        GuardUser present = userOf(exchange);
        if (present == null
                ? earlier != null && !earlier.equals(account)
                : !present.account().equals(account.name())) {
            ExchangeView.of(exchange).forgetLogin();
            List.of(OPEN_PATH, "userId", "username", "token").forEach(attributes::remove);
        }
        return authenticate(exchange, account).then(Mono.fromRunnable(() -> {
            GuardUser user = userOf(exchange);
            if (user != null) {
                attributes.put("userId", user.id());
                attributes.put("username", user.username());
            } else if (!account.needsLogin(paths -> paths.matches(new ExchangeTokenRequest(exchange)))) {
                attributes.put(OPEN_PATH, true);
            }
        }));
    }

    private Mono<?> authenticate(ServerWebExchange exchange, WebAccount account) {
        ExchangeView view = ExchangeView.of(exchange);
        AsyncSessions own = account.isDefault() ? sessions : sessions.forAccount(account.name());
        return Mono.defer(() -> {
                    List<String> found = userOf(exchange) == null
                            ? account.tokens().find(new ExchangeTokenRequest(exchange))
                            : List.of();
                    return found.isEmpty() ? Mono.empty() : Waits.of(() -> FirstLiveToken.among(found, own));
                })
                .doOnNext(live -> {
                    view.logIn(live.user(), live.token());
                    exchange.getAttributes().put("token", live.token());
                })
                .doOnError(GuardException.class, view::rejectToken)
                .onErrorComplete(GuardException.class);
    }

    private Mono<Void> admitAnonymous(ServerWebExchange exchange) {
        return dispatchers
                .of(exchange)
                .annotatedHandlerOf(exchange)
                .doOnNext(ExchangeView.of(exchange).response()::expectHandler)
                .map(handler -> !needsLogin(exchange, accessTo(exchange, handler), handler))
                // WebFlux will say that the method or the media type is wrong, as Spring MVC does.
                .onErrorReturn(ResponseStatusException.class, true)
                .defaultIfEmpty(false)
                .flatMap(open -> open ? Mono.empty() : Mono.error(noUser(exchange)));
    }

    /** A later filter or a forward may have led to a route of another account. Its token is then looked for anew. */
    @Override
    public Mono<Void> checkHandler(ServerWebExchange exchange, Object handler) {
        Access access = accessTo(exchange, handler);
        WebAccount account = accounts.of(access);
        return account.equals(exchange.getAttribute(ACCOUNT))
                ? judge(exchange, handler, access)
                : logIn(exchange, account).then(Mono.defer(() -> judge(exchange, handler, access)));
    }

    private Mono<Void> judge(ServerWebExchange exchange, Object handler, Access access) {
        GuardUser user = userOf(exchange);
        if (user == null) {
            return needsLogin(exchange, access, handler) ? Mono.error(noUser(exchange)) : Mono.empty();
        } else if (!access.admits(user)) {
            return Mono.error(noRole(handler));
        } else if (access.permissions().isEmpty()) {
            return Mono.empty();
        }
        return Waits.of(() -> permissionWorkers.call(() -> permissions.of(user, ExchangeView.of(exchange))))
                .flatMap(grants -> access.admits(grants) ? Mono.empty() : Mono.error(noRole(handler)));
    }

    private Access accessTo(ServerWebExchange exchange, Object handler) {
        return rules.accessTo(handler, new ExchangeTokenRequest(exchange));
    }

    private boolean needsLogin(ServerWebExchange exchange, Access access, Object handler) {
        return rules.needsLogin(access, handler, paths -> isOpenPath(exchange));
    }

    private GuardException noRole(Object handler) {
        return refusals.noRole(rules.reasonForNoRole(handler));
    }

    private static boolean isOpenPath(ServerWebExchange exchange) {
        return exchange.getAttribute(OPEN_PATH) != null;
    }

    private static @Nullable GuardUser userOf(ServerWebExchange exchange) {
        return exchange.getAttribute(ExchangeView.USER_ATTRIBUTE);
    }

    private GuardException noUser(ServerWebExchange exchange) {
        return refusals.noUser(ExchangeView.of(exchange).whyNoUser());
    }
}
