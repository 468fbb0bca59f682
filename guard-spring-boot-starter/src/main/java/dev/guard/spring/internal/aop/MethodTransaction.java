package dev.guard.spring.internal.aop;

import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Follows the transaction that one try of a method runs in, on any database. It may be the caller's. */
final class MethodTransaction implements TransactionSynchronization {

    enum State {
        /** There is none that can write. */
        NONE,
        OPEN,
        ROLLED_BACK,
        /** Also if the commit got no answer. */
        COMMITTED
    }

    static final MethodTransaction NONE = new MethodTransaction(State.NONE, () -> {});

    private final Runnable onEnd;
    private volatile State state;
    private boolean committing;

    private MethodTransaction(State state, Runnable onEnd) {
        this.state = state;
        this.onEnd = onEnd;
    }

    static MethodTransaction current(Runnable onEnd) {
        if (!TransactionSynchronizationManager.isActualTransactionActive()
                || !TransactionSynchronizationManager.isSynchronizationActive()
                || TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            return NONE;
        }
        MethodTransaction transaction = new MethodTransaction(State.OPEN, onEnd);
        TransactionSynchronizationManager.registerSynchronization(transaction);
        return transaction;
    }

    State state() {
        return state;
    }

    @Override
    public void beforeCommit(boolean readOnly) {
        committing = true;
    }

    /** The status is unknown after a rollback that got no answer too, and that can have committed nothing. */
    @Override
    public void afterCompletion(int status) {
        boolean committed = status == STATUS_COMMITTED || (status == STATUS_UNKNOWN && committing);
        state = committed ? State.COMMITTED : State.ROLLED_BACK;
        onEnd.run();
    }
}
