/** The lines of waiting rooms. {@code Rooms} explains them. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.gate.internal.room;

import org.jspecify.annotations.NullMarked;
