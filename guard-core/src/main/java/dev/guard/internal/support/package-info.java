/** Small tools that all features share. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.internal.support;

import org.jspecify.annotations.NullMarked;
