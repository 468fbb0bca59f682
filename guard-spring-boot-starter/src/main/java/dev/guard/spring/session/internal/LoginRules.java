package dev.guard.spring.session.internal;

import static java.util.stream.Collectors.joining;

import dev.guard.spring.internal.RouteProtection;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.internal.request.RoutedPath;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.web.method.HandlerMethod;

/** Decides what a route asks of a request. Both web stacks ask here, and only fetch the user in their own ways. */
public final class LoginRules implements RouteProtection {
    /** The name of the bean that applies these rules, on either web stack. */
    public static final String CHECK_BEAN = "guardLoginInterceptor";

    private record Key(Class<?> type, Method method) {}

    /** @param takesUser whether it has a {@code GuardUser} parameter that may not be absent */
    private record Handler(Access access, boolean takesUser) {}

    private static final Handler NO_METHOD = new Handler(Access.UNSTATED, false);

    private final WebAccounts accounts;
    private final AccessReader reader;
    private final HealthProbes probes;
    private final Map<Key, Handler> known = new ConcurrentHashMap<>();

    public LoginRules(WebAccounts accounts, AccessReader reader, HealthProbes probes) {
        this.accounts = accounts;
        this.reader = reader;
        this.probes = probes;
    }

    public Access accessTo(@Nullable Object handler) {
        return read(handler).access();
    }

    private Handler read(@Nullable Object handler) {
        if (!(handler instanceof HandlerMethod method)) {
            return NO_METHOD;
        }
        // A JDK proxy's class has none of its target's annotations.
        Object bean = method.getBean();
        Class<?> type = AopUtils.isJdkDynamicProxy(bean) ? AopUtils.getTargetClass(bean) : method.getBeanType();
        return known.computeIfAbsent(
                new Key(type, method.getMethod()),
                key -> new Handler(
                        reader.of(type, AnnotationScanner.implementation(key.method(), type)),
                        UserParameters.requireLogin(method)));
    }

    /** A health probe is open to everyone. */
    public boolean isHealthProbe(@Nullable Object handler, TokenRequest request) {
        return probes.include(handler, () -> request.path().readings().get(0));
    }

    /**
     * Whether a request with no user is refused.
     *
     * @param handler null while it is not known
     * @param hasThePath tells whether a list of public paths has the request's
     */
    public boolean needsLogin(WebAccount account, @Nullable Object handler, Predicate<PathList> hasThePath) {
        Handler rule = read(handler);
        return rule.takesUser()
                || switch (rule.access().kind()) {
                    case LOGIN -> true;
                    case ANYONE, SERVICE -> false;
                    case UNSTATED -> account.deniesByDefault() && !account.isPublic(hasThePath);
                };
    }

    @Override
    public List<Check> checksOn(String pattern, Set<String> methods, @Nullable HandlerMethod handler) {
        Access access = accessTo(handler);
        WebAccount account = accounts.of(access, pattern);
        if (!needsLogin(account, handler, paths -> paths.covers(pattern))
                || probes.include(handler, () -> RoutedPath.parseDecoded(pattern))) {
            return List.of();
        }
        String needs = Stream.concat(
                        access.roleChoices().stream().map(choice -> "role " + String.join(" or ", choice)),
                        access.permissions().stream().map(permission -> "permission " + permission))
                .collect(joining(", and "));
        String feature = account.isDefault() ? "login" : "login:" + account.name();
        return List.of(new Check(feature, needs.isEmpty() ? "any user" : needs, Set.of(401, 403, 503)));
    }
}
