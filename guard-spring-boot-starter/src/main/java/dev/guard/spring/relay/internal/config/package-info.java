/** Sends tokens to other services, and keeps a gateway from passing a service token on. */
@NullMarked
package dev.guard.spring.relay.internal.config;

import org.jspecify.annotations.NullMarked;
