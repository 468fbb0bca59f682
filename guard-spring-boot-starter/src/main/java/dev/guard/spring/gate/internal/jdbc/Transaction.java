package dev.guard.spring.gate.internal.jdbc;

/** The kinds of transaction that a caller can be in, on the ledger's database. */
public enum Transaction {
    NONE,
    /** Spring's, which calls Guard back before its commit and after its end. */
    OBSERVED,
    /**
     * One whose end Guard does not learn of for certain, such as dynamic-datasource's. The ledger's writes follow it,
     * but nothing can be put off until its commit.
     */
    UNOBSERVED
}
