package dev.guard.spring.session.internal.servlet;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.session.GuardUser;
import dev.guard.spring.session.internal.GuardAuthentication;
import dev.guard.spring.session.internal.UserCheck;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collection;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.AccountStatusException;
import org.springframework.security.authentication.AccountStatusUserDetailsChecker;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.core.userdetails.UsernameNotFoundException;
import org.springframework.security.web.context.RequestAttributeSecurityContextRepository;
import org.springframework.security.web.context.SecurityContextRepository;
import org.springframework.web.filter.OncePerRequestFilter;

/** Authenticates a request that has a working token. It refuses nothing: the chain's own rules do. */
final class GuardAuthenticationFilter extends OncePerRequestFilter {
    /** Carries the context to the request's asynchronous and error dispatches. */
    private final SecurityContextRepository repository = new RequestAttributeSecurityContextRepository();

    private final RequestLogin login;
    private final SecurityContextHolderStrategy holder;

    /** Null if the application has no {@code PrincipalMapper}. */
    private final @Nullable Function<GuardUser, @Nullable Object> principals;

    private final BiFunction<GuardUser, HttpServletRequest, Collection<String>> permissions;
    private final SessionLogout logout;
    private final UserCheck mapperAgain = this::principalOf;

    GuardAuthenticationFilter(
            RequestLogin login,
            SecurityContextHolderStrategy holder,
            @Nullable Function<GuardUser, @Nullable Object> principals,
            BiFunction<GuardUser, HttpServletRequest, Collection<String>> permissions,
            SessionLogout logout) {
        this.permissions = permissions;
        this.login = login;
        this.holder = holder;
        this.principals = principals;
        this.logout = logout;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        GuardAuthentication authentication = authenticate(request);
        if (authentication == null) {
            chain.doFilter(request, response);
            return;
        }
        SecurityContext context = holder.createEmptyContext();
        context.setAuthentication(authentication);
        holder.setContext(context);
        repository.saveContext(context, request, response);
        chain.doFilter(logout.addedTo(request), response);
    }

    private @Nullable GuardAuthentication authenticate(HttpServletRequest request) {
        GuardUser user = login.userOf(ServletTokenRequest.inFilter(request), login.accountOf(request));
        if (user == null) {
            return null;
        }
        try {
            Object principal = principalOf(user);
            if (principals != null) {
                request.setAttribute(UserCheck.ATTRIBUTE, mapperAgain);
            }
            return new GuardAuthentication(user, principal, permissions.apply(user, request));
        } catch (GuardException refusal) {
            login.reject(request, refusal);
        } catch (UsernameNotFoundException | AccountStatusException goneForThePermissionSource) {
            login.reject(request, GuardException.of(Refusal.SESSION_REVOKED));
        }
        return null;
    }

    /** Throws {@code session_revoked} if the application no longer accepts the user. */
    private Object principalOf(GuardUser user) {
        try {
            Object principal = principals == null ? user : principals.apply(user);
            if (principal == null) {
                throw GuardException.of(Refusal.SESSION_REVOKED);
            }
            if (principal instanceof UserDetails details) {
                new AccountStatusUserDetailsChecker().check(details);
            }
            return principal;
        } catch (UsernameNotFoundException | AccountStatusException gone) {
            throw GuardException.of(Refusal.SESSION_REVOKED);
        }
    }
}
