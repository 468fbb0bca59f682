/** Wires the rules to their adapters. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.spring.ratelimit.internal.config;

import org.jspecify.annotations.NullMarked;
