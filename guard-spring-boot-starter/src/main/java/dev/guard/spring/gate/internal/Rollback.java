package dev.guard.spring.gate.internal;

import org.jspecify.annotations.Nullable;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Rolls back the transaction of a gated method that has returned its failure, as an exception would have. */
final class Rollback {

    /** Carries a result through the advice of a transaction that only an exception rolls back. */
    @SuppressWarnings("serial")
    static final class FailedResult extends RuntimeException {
        final transient @Nullable Object result;

        FailedResult(@Nullable Object result) {
            super("The result of a @SeckillGate method reports a failure", null, false, false);
            this.result = result;
        }
    }

    private final String where;
    private final @Nullable TransactionStatus callers;

    /** Made before the method's own transaction begins. */
    Rollback(String where) {
        this.where = where;
        this.callers = declared();
    }

    /**
     * A transaction that the method began ends quietly, and the caller gets the result. A caller's own fails at its commit, as
     * Spring has it, so that nobody reports a success that was rolled back.
     */
    void mark() {
        TransactionStatus status = declared();
        if (status != null && !status.equals(callers)) {
            status.setRollbackOnly();
        } else if (TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public int getOrder() {
                    return HIGHEST_PRECEDENCE;
                }

                @Override
                public void beforeCommit(boolean readOnly) {
                    // Spring takes a TransactionException here for the commit's own, and would not roll back.
                    throw new IllegalStateException(
                            "The transaction was rolled back, because the result of " + where + " reported a failure");
                }
            });
        }
    }

    /** That of the innermost {@code @Transactional}; null outside any. */
    private static @Nullable TransactionStatus declared() {
        try {
            return TransactionSynchronizationManager.isActualTransactionActive()
                    ? TransactionAspectSupport.currentTransactionStatus()
                    : null;
        } catch (NoTransactionException begunByHand) {
            return null;
        }
    }
}
