package dev.guard.internal.redis;

/** An error that one call of a batch met inside its script. */
final class ScriptException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ScriptException(String error) {
        super(error, null, false, false);
    }
}
