package dev.guard.internal.redis;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls that have left their batcher without ending: they are overdue, or an {@link Error} came between Redis's answer and
 * them. They are linked through a field of their own, so that none is lost while there is no memory.
 */
final class StrayCalls {
    private @Nullable Call first;
    private @Nullable Call last;

    synchronized void add(Call call) {
        if (call.nextStray != null || call == last) {
            return;
        }
        if (last == null) {
            first = call;
        } else {
            last.nextStray = call;
        }
        last = call;
    }

    void addAll(List<Call> calls) {
        for (int i = 0; i < calls.size(); i++) { // An iterator would need memory.
            add(calls.get(i));
        }
    }

    /** If ending a call throws, that call is kept for the next time. */
    void endAll(Consumer<Call> end) {
        for (Call call = poll(); call != null; call = poll()) {
            try {
                if (!call.hasEnded()) {
                    end.accept(call);
                }
            } catch (Throwable failure) {
                add(call);
                throw failure;
            }
        }
    }

    private synchronized @Nullable Call poll() {
        Call call = first;
        if (call != null) {
            first = call.nextStray;
            last = first == null ? null : last;
            call.nextStray = null;
        }
        return call;
    }
}
