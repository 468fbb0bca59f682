package dev.guard.spring.ratelimit.internal;

import dev.guard.spring.internal.expression.ArgumentText;
import dev.guard.spring.internal.expression.Call;
import dev.guard.spring.internal.expression.KeyExpressions;
import dev.guard.spring.internal.expression.UnreadArguments;
import dev.guard.spring.internal.request.RequestView;
import dev.guard.spring.internal.request.SentArguments;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Makes the texts that are equal for a call and its duplicates. */
public final class DuplicateKeys {

    private final KeyExpressions expressions;
    private final List<String> headers;
    private final String realm;

    public DuplicateKeys(KeyExpressions expressions, List<String> headers, String realm) {
        this.expressions = expressions;
        this.headers = headers;
        this.realm = realm;
    }

    /** What every key of a method starts with. Keys in Redis depend on this text, so it must not change. */
    String prefixOf(Class<?> owner, Method method) {
        return (realm.isEmpty() ? "" : realm.length() + ":" + realm + " ") + MethodRules.signatureOf(owner, method);
    }

    /** For an annotation with no key. It throws a {@code SetupException} if a parameter cannot be compared. */
    Function<Call, String> callerAndArguments(Method method, Class<?> owner, String where) {
        UnreadArguments.refuse(method, LimitAnnotations.isRequestMapping(method), where);
        return call -> {
            SentArguments sent = call.request().sentArguments();
            return ArgumentText.of(
                    callerOf(call),
                    headersOf(call.request()),
                    sent != null && sent.areFor(method, owner) ? sent.inPlaceOf(call.args()) : call.args());
        };
    }

    private String callerOf(Call call) {
        RequestView request = call.request();
        return request.user()
                .map(user -> "user " + user.qualifiedId())
                .or(() -> request.sessionId().map(id -> "session " + id))
                .orElseGet(() -> "address " + expressions.addressOf(call));
    }

    private Map<String, String> headersOf(RequestView request) {
        Map<String, String> all = request.headers();
        Map<String, String> counted = new HashMap<>();
        for (String name : headers) {
            String value = all.get(name);
            if (value != null) {
                counted.put(name, value);
            }
        }
        return counted;
    }
}
