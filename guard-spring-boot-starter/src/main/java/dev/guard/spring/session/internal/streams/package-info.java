/** Ends a stream with its session. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.spring.session.internal.streams;

import org.jspecify.annotations.NullMarked;
