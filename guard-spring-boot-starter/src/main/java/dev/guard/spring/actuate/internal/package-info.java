/** Meters, the health indicator and the actuator endpoint. */
@NullMarked
package dev.guard.spring.actuate.internal;

import org.jspecify.annotations.NullMarked;
