/** Refuses a call while the same call runs on any node, and for a while after it. Start at {@link dev.guard.duplicates.internal.Duplicates}. */
@NullMarked
package dev.guard.duplicates.internal;

import org.jspecify.annotations.NullMarked;
