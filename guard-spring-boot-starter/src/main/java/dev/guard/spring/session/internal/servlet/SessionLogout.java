package dev.guard.spring.session.internal.servlet;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.session.GuardUser;
import dev.guard.spring.internal.servlet.RequestUser;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.authentication.logout.LogoutHandler;

/** Ends the Guard session when Spring Security logs a user out. It refuses where it cannot, and never says "done". */
final class SessionLogout implements LogoutHandler {

    private final RequestLogin login;

    SessionLogout(RequestLogin login) {
        this.login = login;
    }

    @Override
    public void logout(HttpServletRequest request, HttpServletResponse response, @Nullable Authentication ignored) {
        endSessionOf(request);
    }

    private void endSessionOf(HttpServletRequest request) {
        if (request.getAttribute(RequestUser.ATTRIBUTE) instanceof GuardUser user) {
            login.logOut(user);
        } else if (request.getAttribute(RequestLogin.REJECTED_USER) instanceof GuardUser user) {
            login.logOut(user);
        } else if (sessionMayLive(
                RequestUser.whyNone(request), login.accountOf(request).hasRefreshTokens())) {
            throw RequestUser.whyNone(request);
        }
    }

    /** The token could not be checked, came in a cookie from another site, or has expired but can be refreshed. */
    private static boolean sessionMayLive(GuardException refusal, boolean refreshTokens) {
        return refusal.refusal() == Refusal.STORE_UNAVAILABLE
                || refusal.refusal() == Refusal.FORBIDDEN
                || (refusal.refusal() == Refusal.TOKEN_EXPIRED && refreshTokens);
    }

    /** In a chain whose logout is disabled, {@code request.logout()} calls no handler, and comes here instead. */
    HttpServletRequest addedTo(HttpServletRequest request) {
        return new HttpServletRequestWrapper(request) {
            @Override
            public void logout() throws ServletException {
                endSessionOf(request);
                super.logout();
            }
        };
    }
}
