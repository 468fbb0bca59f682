package dev.guard.spring.session.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.internal.support.Observer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes and meters the refusals of a route that needs a user. {@code Sessions} has already metered those for a bad token. */
public final class AccessRefusals {
    private final Supplier<Observer> observer;

    public AccessRefusals(Supplier<Observer> observer) {
        this.observer = observer;
    }

    /** Takes what was wrong with the request's token, and returns it. */
    public GuardException noUser(GuardException refusal) {
        boolean tokenUnchecked = refusal.refusal() == Refusal.LOGIN_REQUIRED || refusal.refusal() == Refusal.FORBIDDEN;
        return tokenUnchecked ? counted(refusal) : refusal;
    }

    public GuardException noRole(@Nullable String reason) {
        return counted(
                reason == null ? GuardException.of(Refusal.FORBIDDEN) : GuardException.of(Refusal.FORBIDDEN, reason));
    }

    GuardException counted(GuardException refusal) {
        observer.get().decided("session", "access", refusal.code());
        return refusal;
    }
}
