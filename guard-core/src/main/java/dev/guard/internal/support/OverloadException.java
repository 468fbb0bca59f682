package dev.guard.internal.support;

import dev.guard.GuardException;

/**
 * Why a call was dropped although Redis is answering: this node has more calls than it can send in time. That is no
 * outage, so a limit must not fall back on its outage policy. If it did, a large enough flood would switch limits off.
 */
public final class OverloadException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public OverloadException(String message) {
        super(message, null, false, false);
    }

    public static boolean isCauseOf(GuardException refusal) {
        return refusal.getCause() instanceof OverloadException;
    }
}
