/** How the features reach Redis. Outside the compatibility promise. */
@NullMarked
package dev.guard.internal.redis;

import org.jspecify.annotations.NullMarked;
