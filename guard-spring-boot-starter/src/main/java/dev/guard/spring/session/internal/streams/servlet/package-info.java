/** Streams on Spring MVC. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.spring.session.internal.streams.servlet;

import org.jspecify.annotations.NullMarked;
