package dev.guard.spring.internal.request;

import java.lang.reflect.Method;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a client sent for the arguments of a request's handler, before the application made objects of it. Only a handler
 * whose duplicates go by its arguments has this record. It holds text, digests and uploads, and may outlive its request.
 *
 * @param byPosition has no entry for an argument that is to be compared as it is
 */
public record SentArguments(Object handler, Map<String, String> pathVariables, Map<Integer, Object> byPosition) {

    /** The request attribute with a {@link Source}. */
    public static final String ATTRIBUTE = SentArguments.class.getName();

    /** Watches a request while its arguments are bound. */
    public interface Source {
        SentArguments read();
    }

    public boolean areFor(Method method, Class<?> beanClass) {
        return HandlerMethods.runs(handler, method, beanClass);
    }

    /** The path's variables, and then each argument or what was sent for it. */
    public @Nullable Object[] inPlaceOf(@Nullable Object[] arguments) {
        @Nullable Object[] sent = new Object[arguments.length + 1];
        sent[0] = pathVariables;
        for (int i = 0; i < arguments.length; i++) {
            sent[i + 1] = byPosition.containsKey(i) ? byPosition.get(i) : arguments[i];
        }
        return sent;
    }
}
