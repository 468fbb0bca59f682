/** Guard's connection to Redis. This package is outside the compatibility promise. */
@NullMarked
package dev.guard.spring.redis.internal;

import org.jspecify.annotations.NullMarked;
