/** The gate's filter in Redis or memory: snapshots, holds and receipts. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.gate.internal.hold;

import org.jspecify.annotations.NullMarked;
