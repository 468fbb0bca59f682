/**
 * Looks at start-up for a set-up that cannot be what its author meant, across all features. Each finding goes to
 * {@link dev.guard.spring.internal.SetupMistakes}. It stops start-up, so a check stays silent
 * wherever the application may be right.
 */
@NullMarked
package dev.guard.spring.internal.startup;

import org.jspecify.annotations.NullMarked;
