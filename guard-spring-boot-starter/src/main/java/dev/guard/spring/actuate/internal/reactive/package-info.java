/** The endpoint in WebFlux. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.spring.actuate.internal.reactive;

import org.jspecify.annotations.NullMarked;
