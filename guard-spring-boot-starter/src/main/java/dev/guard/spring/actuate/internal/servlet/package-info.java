/** The endpoint in Spring MVC. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.spring.actuate.internal.servlet;

import org.jspecify.annotations.NullMarked;
