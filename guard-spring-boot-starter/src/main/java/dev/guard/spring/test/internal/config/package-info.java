/** Joins the helpers to the TestContext framework. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.spring.test.internal.config;

import org.jspecify.annotations.NullMarked;
