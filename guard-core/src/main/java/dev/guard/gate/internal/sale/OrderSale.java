package dev.guard.gate.internal.sale;

/** The sale of one permit whose order is written in a transaction. One thread calls its methods, in the order below. */
public interface OrderSale {

    /**
     * If the gate is crowded, claims the tokens now, so that the order's transaction need not lock the gate's row. The
     * thread must hold no connection, and the transaction must end before {@link #end} is called.
     *
     * @return whether there is a pending claim now
     * @throws GuardException what a confirm would throw
     */
    boolean beforeTransaction();

    /** Sells the tokens, as the transaction's last step. The transaction must roll back if this throws. */
    void beforeCommit();

    /** Gives back a pending claim whose order was not committed. It throws nothing. */
    void end();

    /** A sale that has nothing but its last step, as with a cart or a test's mock of {@code Gates}. */
    static OrderSale byConfirm(Runnable confirm) {
        return new OrderSale() {
            @Override
            public boolean beforeTransaction() {
                return false;
            }

            @Override
            public void beforeCommit() {
                confirm.run();
            }

            @Override
            public void end() {}
        };
    }
}
