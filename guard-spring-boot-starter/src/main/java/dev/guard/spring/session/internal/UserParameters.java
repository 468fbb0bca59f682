package dev.guard.spring.session.internal;

import dev.guard.GuardException;
import dev.guard.session.GuardUser;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.web.method.HandlerMethod;

/** Recognises {@code GuardUser} and {@code Optional<GuardUser>} parameters. */
public final class UserParameters {
    private UserParameters() {}

    public static boolean isUser(MethodParameter parameter) {
        return parameter.nestedIfOptional().getNestedParameterType() == GuardUser.class;
    }

    static boolean requireLogin(HandlerMethod handler) {
        return Arrays.stream(handler.getMethodParameters())
                .anyMatch(parameter -> isUser(parameter) && !parameter.isOptional());
    }

    /** The argument for such a parameter, or the refusal if it needs a user and there is none. */
    public static @Nullable Object valueOf(
            MethodParameter parameter, Optional<GuardUser> user, Supplier<GuardException> refusal) {
        if (parameter.getParameterType() == Optional.class) {
            return user;
        }
        return parameter.isOptional() ? user.orElse(null) : user.orElseThrow(refusal);
    }
}
