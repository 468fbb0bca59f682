package dev.guard.spring.test;

import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.internal.servlet.RequestUser;
import dev.guard.spring.test.internal.TestPermissions;
import org.springframework.context.ApplicationContext;
import org.springframework.test.web.servlet.request.RequestPostProcessor;
import org.springframework.web.context.support.WebApplicationContextUtils;

/** Sends one {@code MockMvc} request as a user: {@code get("/me").with(user("42"))}. No session is started. */
public final class GuardRequests {
    private GuardRequests() {}

    /** As the user with this id and no roles. */
    public static RequestPostProcessor user(String id) {
        return user(Login.of(id));
    }

    /** As the user that this login would give. */
    public static RequestPostProcessor user(Login login) {
        return user(Sessions.DEFAULT_ACCOUNT, login);
    }

    /**
     * As that user in a type of account, with these grants. With none, the application's {@code PermissionSource} is asked.
     *
     * @since 0.2.0
     */
    public static RequestPostProcessor user(String account, Login login, String... permissions) {
        return request -> {
            request.setAttribute(RequestUser.ATTRIBUTE, TestPermissions.user(account, login, permissions));
            return request;
        };
    }

    /**
     * As the service with this {@code spring.application.name}, for a route with {@code @RequireService}. The request
     * may have a user too.
     *
     * @since 0.2.0
     */
    public static RequestPostProcessor service(String name) {
        return request -> {
            ApplicationContext application =
                    WebApplicationContextUtils.getRequiredWebApplicationContext(request.getServletContext());
            request.addHeader(GuardServiceTokens.HEADER, GuardServiceTokens.of(application, name));
            return request;
        };
    }
}
