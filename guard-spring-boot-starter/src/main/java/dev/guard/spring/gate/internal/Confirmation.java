package dev.guard.spring.gate.internal;

import dev.guard.GuardException;
import org.jspecify.annotations.Nullable;

/** How one try of a {@code @SeckillGate} method confirms its permit. Only its last try learns how the call ended. */
sealed interface Confirmation
        permits ConfirmationInTransaction, ConfirmationInUnobservedTransaction, ConfirmationInAdvance {
    /** Throws the gate's refusal if the method must not run. */
    void beforeBody();

    /** The method has released its permit, to say that it sells nothing. */
    void giveBack();

    /** The method has thrown. {@code spendsToken} says whether {@code spendOn} lists the exception. */
    void bodyThrew(Throwable failure, boolean spendsToken);

    /** Why the token could not be sold; null if nothing has been refused. */
    @Nullable
    GuardException refusal();

    /** The call has left the proxy, after any transaction of its own and any retries. */
    void callEnded(boolean returned);

    /**
     * The method's work has failed for good, with an error that {@code spendOn} does not list. For a result that ends
     * later this comes after {@link #callEnded}. A token that follows a transaction ignores it.
     */
    default void workFailed() {}

    /** Whether it is certain, now that the call has ended, that the buyer has not got the token. */
    boolean soldNothing();
}
