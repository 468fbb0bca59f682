package dev.guard.spring.internal.reactive;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.session.GuardUser;
import dev.guard.spring.internal.aop.CurrentRequest;
import dev.guard.spring.internal.request.Principals;
import dev.guard.spring.internal.request.RequestView;
import dev.guard.spring.internal.request.RoutedPath;
import dev.guard.spring.internal.request.SentArguments;
import java.security.Principal;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.RequestPath;
import org.springframework.util.ClassUtils;
import org.springframework.util.LinkedCaseInsensitiveMap;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.adapter.WebHttpHandlerBuilder;
import org.springframework.web.server.session.CookieWebSessionIdResolver;
import org.springframework.web.server.session.DefaultWebSessionManager;
import org.springframework.web.server.session.WebSessionIdResolver;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** A WebFlux request, as the rules see it. It lives in the exchange and in the Reactor context, never on an event loop's thread. */
public final class ExchangeView implements RequestView {

    /**
     * The exchange attribute with Guard's {@link GuardUser}. The login check sets it, and takes one that is already there
     * as logged in, which is how a test runs as a user. No client can set an attribute.
     */
    public static final String USER_ATTRIBUTE = GuardUser.class.getName();

    private static final String ATTRIBUTE = ExchangeView.class.getName();

    private static final String OTHER_PATH_ATTRIBUTE = ATTRIBUTE + ".otherPath";
    static final boolean NETTY =
            ClassUtils.isPresent("reactor.netty.http.server.HttpServerRequest", ExchangeView.class.getClassLoader());

    private final ServerWebExchange exchange;
    private final ExchangeResponse response;
    private volatile @Nullable String token;
    private volatile @Nullable GuardException refusal;
    private volatile @Nullable Principal principal;

    private ExchangeView(ServerWebExchange exchange) {
        this.exchange = exchange;
        this.response = new ExchangeResponse(exchange);
    }

    public static ExchangeView of(ServerWebExchange exchange) {
        ExchangeView view = exchange.getAttribute(ATTRIBUTE);
        return view != null ? view : begin(exchange);
    }

    /** The request as Guard's filter gets it, whatever an earlier filter has asked about it. */
    static ExchangeView begin(ServerWebExchange exchange) {
        ExchangeView view = new ExchangeView(exchange);
        exchange.getAttributes().put(ATTRIBUTE, view);
        return view;
    }

    /** The request that a subscription serves: its context's, else this thread's, else {@link #NONE}. */
    public static RequestView in(ContextView context) {
        return context.<RequestView>getOrEmpty(RequestView.class).orElseGet(CurrentRequest::get);
    }

    /** The path that the request is routed by. */
    public static RoutedPath pathOf(ServerWebExchange exchange) {
        RequestPath path = exchange.getRequest().getPath();
        RoutedPath own = RoutedPath.passedOn(path.pathWithinApplication(), path.value());
        PathContainer other = exchange.getAttribute(OTHER_PATH_ATTRIBUTE);
        return other == null ? own : own.alsoRoutedBy(other);
    }

    /** Says that some routes match the request by another path. */
    public static void alsoRouteBy(ServerWebExchange exchange, PathContainer path) {
        exchange.getAttributes().put(OTHER_PATH_ATTRIBUTE, path);
    }

    /** The context in which the rest of the request runs. */
    Context addTo(Context context) {
        GuardUser user = exchange.getAttribute(USER_ATTRIBUTE);
        Context with = context.put(RequestView.class, this);
        return user == null ? with : with.put(GuardUser.class, user);
    }

    public ServerWebExchange exchange() {
        return exchange;
    }

    /** Notes the user whom a token has proved. */
    public void logIn(GuardUser user, String accessToken) {
        token = accessToken;
        exchange.getAttributes().put(USER_ATTRIBUTE, user);
    }

    /** Makes the request anonymous again, before it is checked for another type of account. */
    public void forgetLogin() {
        token = null;
        refusal = null;
        exchange.getAttributes().remove(USER_ATTRIBUTE);
    }

    /** Notes what was wrong with the request's token. */
    public void rejectToken(GuardException why) {
        refusal = why;
    }

    void setPrincipal(Principal principal) {
        this.principal = principal;
    }

    /**
     * The user whom Guard's login check found; empty for an anonymous caller.
     *
     * @throws GuardException {@code store_unavailable} if the token could not be checked: its holder is not anonymous
     */
    public Optional<GuardUser> loggedIn() {
        GuardException why = refusal;
        if (why != null && why.refusal() == Refusal.STORE_UNAVAILABLE) {
            throw why;
        }
        return Optional.ofNullable(exchange.getAttribute(USER_ATTRIBUTE));
    }

    @Override
    public Optional<GuardUser> user() {
        return loggedIn().or(() -> Optional.ofNullable(principal).flatMap(Principals::userOf));
    }

    @Override
    public Optional<String> token() {
        return Optional.ofNullable(token);
    }

    @Override
    public GuardException whyNoUser() {
        GuardException why = refusal;
        return why != null ? why : NONE.whyNoUser();
    }

    @Override
    public Optional<String> sessionId() {
        return sessionIds().resolveSessionIds(exchange).stream()
                .filter(id -> !id.isBlank())
                .findFirst();
    }

    /** The application's way to find the id, such as a cookie of another name. The session itself is not loaded. */
    private WebSessionIdResolver sessionIds() {
        ApplicationContext context = exchange.getApplicationContext();
        String name = WebHttpHandlerBuilder.WEB_SESSION_MANAGER_BEAN_NAME;
        return context != null
                        && context.containsBean(name)
                        && context.getBean(name) instanceof DefaultWebSessionManager sessions
                ? sessions.getSessionIdResolver()
                : new CookieWebSessionIdResolver();
    }

    @Override
    public @Nullable SentArguments sentArguments() {
        SentArguments.Source source = exchange.getAttribute(SentArguments.ATTRIBUTE);
        return source == null ? null : source.read();
    }

    @Override
    public Addresses addresses() {
        return OriginalAddresses.of(exchange);
    }

    /** Null on another server than Netty. */
    @Nullable
    Executor eventLoop() {
        return NETTY ? NettyRequests.eventLoopOf(exchange.getRequest()) : null;
    }

    @Override
    public Map<String, String> headers() {
        Map<String, String> headers = new LinkedCaseInsensitiveMap<>(Locale.ROOT);
        headers.putAll(exchange.getRequest().getHeaders().toSingleValueMap());
        return headers;
    }

    @Override
    public <T> T state(Class<T> type, Supplier<T> initial) {
        return type.cast(exchange.getAttributes().computeIfAbsent(type.getName(), absent -> initial.get()));
    }

    @Override
    public boolean isDispatchedAgain() {
        return response.dispatches() > 1;
    }

    @Override
    public ExchangeResponse response() {
        return response;
    }
}
