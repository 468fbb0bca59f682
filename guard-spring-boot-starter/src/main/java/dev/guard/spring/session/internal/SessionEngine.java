package dev.guard.spring.session.internal;

import dev.guard.session.Sessions;
import dev.guard.session.internal.StoredSessions;

/**
 * Guard's own sessions, for Guard's own parts. It is no {@link Sessions}, so a proxy or a mock in place of that bean
 * changes nothing about who is logged in.
 */
public record SessionEngine(StoredSessions sessions) {}
