package dev.guard.spring.annotation;

import dev.guard.ratelimit.OnStoreFailure;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Refuses a call of a bean's method while the same call runs on any node, and for a while after it has succeeded. The
 * duplicate gets a {@code duplicate_request} {@link dev.guard.GuardException}, which over HTTP is a 409.
 *
 * <p>A call that throws, answers with a status of 400 or above, or returns what the {@code FailureDetector} calls a failure
 * may be repeated at once. A call whose work has committed, or whose end is in doubt as after a timeout, counts as a success.
 * Guard waits for a result that ends later, such as a {@code Mono}. As with {@code
 * Transactional}, a call from within the same bean does not pass the proxy and is not checked.
 *
 * @since 0.2.0
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface RejectDuplicates {
    /** How long after a success its duplicates are refused: from {@code 0s} to {@code 366d}. */
    String within() default "5s";

    /**
     * A key expression, as in {@link RateLimiter}: calls of this method with the same value are duplicates, whoever makes
     * them. With none, they are the calls with the same caller and the same arguments. The caller is the user, else a session
     * id that the client sent, else the address. On a controller the arguments compare by what the client sent: a body by its
     * bytes, a form by its bound parameters, an upload by its name and content. Elsewhere they compare by their types and
     * fields. The headers in {@code guard.duplicates.headers} count too.
     */
    String key() default "";

    /** What a refused client is told; by default Guard's own wording, in the request's language. */
    String message() default "";

    /**
     * What to do while Redis is down or full: at most one value. With none, {@code guard.rate-limit.on-store-failure} if that is
     * set, and otherwise every call gets 503.
     */
    OnStoreFailure[] onStoreFailure() default {};
}
