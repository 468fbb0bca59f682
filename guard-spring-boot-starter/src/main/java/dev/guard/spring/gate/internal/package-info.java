/** The gate's annotation, wiring and start-up checks. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.spring.gate.internal;

import org.jspecify.annotations.NullMarked;
