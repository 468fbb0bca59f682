/** Streams on WebFlux. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.spring.session.internal.streams.reactive;

import org.jspecify.annotations.NullMarked;
