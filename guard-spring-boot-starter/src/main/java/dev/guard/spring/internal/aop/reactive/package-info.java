/** Reads the results that only WebFlux knows. */
@NullMarked
package dev.guard.spring.internal.aop.reactive;

import org.jspecify.annotations.NullMarked;
