package dev.guard.spring.session.internal.servlet;

import dev.guard.session.SessionEvent;
import dev.guard.session.Tokens;
import dev.guard.session.internal.SessionListener;
import dev.guard.spring.internal.servlet.Dispatch;
import dev.guard.spring.internal.servlet.RequestUser;
import dev.guard.spring.session.internal.WebAccounts;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.http.HttpHeaders;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Sets the cookie on the calling thread's response after a login or a refresh, and clears it after a logout. */
final class CookieWriter implements SessionListener {
    private final WebAccounts accounts;

    CookieWriter(WebAccounts accounts) {
        this.accounts = accounts;
    }

    @Override
    public void issued(Tokens tokens) {
        send(request -> accounts.cookieToSet(tokens, new ServletTokenRequest(request)));
    }

    @Override
    public void changed(SessionEvent event) {
        if (event.type() == SessionEvent.Type.LOGOUT) {
            send(request -> accounts.cookieToClear(event.sessionId(), request.getAttribute(RequestUser.ATTRIBUTE)));
        }
    }

    private static void send(Function<HttpServletRequest, Optional<String>> header) {
        ServletRequestAttributes current = Dispatch.current();
        if (current != null) {
            HttpServletResponse response = current.getResponse();
            if (response != null) {
                header.apply(current.getRequest())
                        .ifPresent(value -> response.addHeader(HttpHeaders.SET_COOKIE, value));
            }
        }
    }
}
