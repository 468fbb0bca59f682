/** Acquiring, confirming and refunding, over the ledger in SQL. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.gate.internal.sale;

import org.jspecify.annotations.NullMarked;
