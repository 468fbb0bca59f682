/** Chooses the endpoint of the web stack. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.spring.actuate.internal.config;

import org.jspecify.annotations.NullMarked;
