package dev.guard.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Speaks to {@code batch.lua}: packs calls into one script call. */
final class BatchSender {
    /** {@code batch.lua} reads a call's key count and argument count from one byte each. */
    static final int MAX_VALUES = 255;

    private final RedisTransport transport;

    BatchSender(RedisTransport transport) {
        this.transport = transport;
    }

    /**
     * Returns Redis's time, followed by an entry for each call unless the batch came too late to run.
     *
     * @param notAfter the last millisecond, on Redis's clock, in which the batch may run
     */
    CompletableFuture<List<Object>> send(Script script, String probeKey, List<Call> calls, long notAfter) {
        List<byte[]> keyList = new ArrayList<>(1 + calls.size());
        List<byte[]> argList = new ArrayList<>(2 + calls.size());
        byte[] shape = new byte[2 * calls.size()];
        keyList.add(probeKey.getBytes(UTF_8));
        argList.add(Long.toString(notAfter).getBytes(UTF_8));
        argList.add(shape);
        for (int i = 0; i < calls.size(); i++) {
            Call call = calls.get(i);
            if (i == 0 || !call.isSameAs(calls.get(i - 1))) {
                shape[2 * i] = encode(call.keys, keyList);
                shape[2 * i + 1] = encode(call.args, argList);
            }
        }
        byte[][] keys = keyList.toArray(byte[][]::new);
        byte[][] args = argList.toArray(byte[][]::new);
        return eval(script, false, keys, args)
                .exceptionallyCompose(failure -> RedisError.of(failure) == RedisError.NO_SCRIPT
                        ? eval(script, true, keys, args)
                        : CompletableFuture.failedFuture(failure));
    }

    /** For the replies to a script's {@link Script#named} form. */
    static String serverIn(List<Object> replies) {
        return Reply.textOf(replies.get(replies.size() - 1));
    }

    /** Returns their count. */
    private static byte encode(List<String> texts, List<byte[]> into) {
        for (String text : texts) {
            into.add(text.getBytes(UTF_8));
        }
        return (byte) texts.size();
    }

    private CompletableFuture<List<Object>> eval(Script script, boolean withSource, byte[][] keys, byte[][] args) {
        try {
            return transport.eval(script, withSource, keys, args);
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
