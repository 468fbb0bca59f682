package dev.guard.spring.session.internal.servlet;

import dev.guard.spring.internal.servlet.RequestUser;
import dev.guard.spring.session.internal.AccessRefusals;
import dev.guard.spring.session.internal.UserParameters;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/** Supplies {@code GuardUser} and {@code Optional<GuardUser>} parameters. */
final class GuardUserResolver implements HandlerMethodArgumentResolver {
    private final AccessRefusals refusals;

    private GuardUserResolver(AccessRefusals refusals) {
        this.refusals = refusals;
    }

    /** It goes first, so that no annotation on the parameter can have a user built from what the client sent. */
    static void install(RequestMappingHandlerAdapter adapter, AccessRefusals refusals) {
        List<HandlerMethodArgumentResolver> resolvers = new ArrayList<>(List.of(new GuardUserResolver(refusals)));
        resolvers.addAll(Objects.requireNonNull(adapter.getArgumentResolvers()));
        adapter.setArgumentResolvers(resolvers);
    }

    @Override
    public boolean supportsParameter(MethodParameter parameter) {
        return UserParameters.isUser(parameter);
    }

    @Override
    public @Nullable Object resolveArgument(
            MethodParameter parameter,
            @Nullable ModelAndViewContainer model,
            NativeWebRequest webRequest,
            @Nullable WebDataBinderFactory binders) {
        HttpServletRequest request = Objects.requireNonNull(webRequest.getNativeRequest(HttpServletRequest.class));
        return UserParameters.valueOf(
                parameter, RequestUser.loggedIn(request), () -> refusals.noUser(RequestUser.whyNone(request)));
    }
}
