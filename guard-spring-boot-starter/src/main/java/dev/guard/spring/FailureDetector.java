package dev.guard.spring;

/**
 * Tells Guard which results report a failure, for methods that answer an error with an envelope such as {@code
 * {"code":500}}, a view or a boolean. Declare one bean of this type.
 *
 * <p>What it calls a failure is one for every feature: a limit on failures counts it, a duplicate may be sent again, and a
 * gate's transaction is rolled back. If the call's work has committed, the gate's token stays sold and duplicates are still
 * refused.
 *
 * @since 0.3.0
 */
@FunctionalInterface
public interface FailureDetector {
    /**
     * Judges one result. It may be asked more than once for a call, and on an event loop, so it must not block. If it
     * throws, the call is in doubt: a guess is counted, a token stays sold and a duplicate is refused.
     *
     * @param result what the method returned, such as a body, a view's name or a boolean; never null. For a {@code
     *     ResponseEntity} or an {@code Optional} it is the content, and for a result that ends later, such as a {@code
     *     Mono}, the value that it gave
     * @return false too for a type that the detector does not know
     */
    boolean isFailure(Object result);
}
