package dev.guard.spring.session.internal;

import dev.guard.GuardException;
import dev.guard.session.GuardUser;

/** The application's own judgement of a user whose session is live. It is asked again while their stream stays open. */
@FunctionalInterface
public interface UserCheck {
    /** The request attribute with the check that the request's user passed, if there was one. */
    String ATTRIBUTE = UserCheck.class.getName();

    /**
     * It may block.
     *
     * @throws GuardException if the application no longer accepts the user
     */
    void check(GuardUser user);
}
