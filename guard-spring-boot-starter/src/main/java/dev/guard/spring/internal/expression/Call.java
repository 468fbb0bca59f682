package dev.guard.spring.internal.expression;

import dev.guard.spring.internal.request.RequestView;
import org.jspecify.annotations.Nullable;

/** What an expression may read: the arguments of one call, and the request that made it. */
public final class Call {
    /** For a constant expression, which reads nothing. */
    public static final Call NONE = of(RequestView.NONE);

    private final Object[] args;
    private final RequestView request;
    private final @Nullable Object each;

    public Call(Object[] args, RequestView request) {
        this(args, request, null);
    }

    private Call(Object[] args, RequestView request, @Nullable Object each) {
        this.each = each;
        this.args = args;
        this.request = request;
    }

    /** A call with no arguments, as for a limit on a path. */
    public static Call of(RequestView request) {
        return new Call(new Object[0], request);
    }

    /** The same call, at one line of a cart. */
    public Call withEach(@Nullable Object line) {
        return new Call(args, request, line);
    }

    @Nullable
    Object each() {
        return each;
    }

    public Object[] args() {
        return args;
    }

    public RequestView request() {
        return request;
    }
}
