/** Wires the rules to their adapters. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.spring.web.internal.config;

import org.jspecify.annotations.NullMarked;
