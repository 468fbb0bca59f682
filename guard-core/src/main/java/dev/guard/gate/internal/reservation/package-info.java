/** Sales that have a deadline to pay, and their sweep. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.gate.internal.reservation;

import org.jspecify.annotations.NullMarked;
