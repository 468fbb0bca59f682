/** Wires the application's {@code FailureDetector} to the annotations. */
@NullMarked
package dev.guard.spring.internal.aop.config;

import org.jspecify.annotations.NullMarked;
