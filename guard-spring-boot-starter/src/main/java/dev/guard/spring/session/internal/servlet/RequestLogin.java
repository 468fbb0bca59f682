package dev.guard.spring.session.internal.servlet;

import dev.guard.GuardException;
import dev.guard.session.GuardUser;
import dev.guard.session.Sessions;
import dev.guard.spring.internal.servlet.RequestUser;
import dev.guard.spring.session.internal.Access;
import dev.guard.spring.session.internal.FirstLiveToken;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.UserCheck;
import dev.guard.spring.session.internal.WebAccount;
import dev.guard.spring.session.internal.WebAccounts;
import jakarta.servlet.http.HttpServletRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks a request's token once, and leaves the user or the refusal in the request's attributes. */
final class RequestLogin {
    static final String REJECTED_USER = RequestLogin.class.getName() + ".rejectedUser";

    /** The account that the request's attributes speak of, if it is not the default one. */
    private static final String ACCOUNT = RequestLogin.class.getName() + ".account";

    private static final String SET_ASIDE = RequestLogin.class.getName() + ".setAside.";
    private static final List<String> OUTCOME = List.of(
            RequestUser.ATTRIBUTE,
            RequestUser.TOKEN_ATTRIBUTE,
            RequestUser.REFUSAL_ATTRIBUTE,
            REJECTED_USER,
            UserCheck.ATTRIBUTE,
            "userId",
            "username",
            "token");

    private final WebAccounts accounts;
    private final LoginRules rules;
    private final Supplier<Sessions> sessions;

    RequestLogin(WebAccounts accounts, LoginRules rules, Supplier<Sessions> sessions) {
        this.rules = rules;
        this.accounts = accounts;
        this.sessions = sessions;
    }

    WebAccount accountOf(Access access) {
        return accounts.of(access);
    }

    /** For a filter, which runs before the handler is chosen and so knows only the path. */
    WebAccount accountOf(HttpServletRequest request) {
        return rules.accountOf(ServletTokenRequest.inFilter(request));
    }

    /** Null if the request has no working token of this account, and then {@link RequestUser#whyNone} says why. */
    @Nullable
    GuardUser userOf(ServletTokenRequest sent, WebAccount account) {
        HttpServletRequest request = sent.request();
        switchTo(account.name(), request);
        GuardUser user = (GuardUser) request.getAttribute(RequestUser.ATTRIBUTE);
        if (user == null && request.getAttribute(RequestUser.REFUSAL_ATTRIBUTE) == null) {
            user = authenticate(sent, account);
        }
        if (user != null) {
            request.setAttribute("userId", user.id());
            request.setAttribute("username", user.username());
        }
        return user;
    }

    /**
     * A request meets a second account after a forward, or where an annotation names another than its path. What the first
     * check found is then set aside, so that the handler never sees a user of the wrong account.
     */
    private static void switchTo(String account, HttpServletRequest request) {
        Object current = request.getAttribute(RequestUser.ATTRIBUTE) instanceof GuardUser user
                ? user.account()
                : Objects.requireNonNullElse(request.getAttribute(ACCOUNT), Sessions.DEFAULT_ACCOUNT);
        if (current.equals(account)) {
            return;
        }
        Map<String, Object> outcome = new HashMap<>();
        for (String name : OUTCOME) {
            Object value = request.getAttribute(name);
            if (value != null) {
                outcome.put(name, value);
                request.removeAttribute(name);
            }
        }
        request.setAttribute(SET_ASIDE + current, outcome);
        request.setAttribute(ACCOUNT, account);
        if (request.getAttribute(SET_ASIDE + account) instanceof Map<?, ?> earlier) {
            earlier.forEach((name, value) -> request.setAttribute(name.toString(), value));
        }
    }

    void logOut(GuardUser user) {
        sessions.get().logout(user);
    }

    /** Takes back a login that the application will not accept. Its session still lives, so a logout must find it. */
    void reject(HttpServletRequest request, GuardException refusal) {
        request.setAttribute(REJECTED_USER, request.getAttribute(RequestUser.ATTRIBUTE));
        List.of(RequestUser.ATTRIBUTE, RequestUser.TOKEN_ATTRIBUTE, "userId", "username", "token")
                .forEach(request::removeAttribute);
        request.setAttribute(RequestUser.REFUSAL_ATTRIBUTE, refusal);
    }

    private @Nullable GuardUser authenticate(ServletTokenRequest sent, WebAccount account) {
        HttpServletRequest request = sent.request();
        try {
            Sessions own = account.isDefault() ? sessions.get() : sessions.get().forAccount(account.name());
            FirstLiveToken live = FirstLiveToken.among(account.tokens().find(sent), own);
            if (live == null) {
                return null;
            }
            request.setAttribute(RequestUser.ATTRIBUTE, live.user());
            request.setAttribute(RequestUser.TOKEN_ATTRIBUTE, live.token());
            request.setAttribute("token", live.token());
            return live.user();
        } catch (GuardException refusal) {
            request.setAttribute(RequestUser.REFUSAL_ATTRIBUTE, refusal);
            return null;
        }
    }
}
