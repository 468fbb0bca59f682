/** What the helpers for tests share. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.spring.test.internal;

import org.jspecify.annotations.NullMarked;
