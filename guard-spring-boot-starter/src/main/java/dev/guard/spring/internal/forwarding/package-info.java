/** Finds out who reads forwarding headers, whichever web stack and server an application has. */
@NullMarked
package dev.guard.spring.internal.forwarding;

import org.jspecify.annotations.NullMarked;
