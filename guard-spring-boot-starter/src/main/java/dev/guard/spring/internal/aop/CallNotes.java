package dev.guard.spring.internal.aop;

import dev.guard.spring.internal.request.RequestView;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * What has happened inside a call, which its result may not show: a controller may catch a refusal, or fail after a service
 * has committed. Each event is noted for all the calls that are running on this thread, and for the request. So one feature
 * learns what another did, and imports nothing of it.
 */
public final class CallNotes {
    private static final ThreadLocal<CallNotes> innermost = new ThreadLocal<>();

    private final @Nullable CallNotes outer;

    /** The latest that has begun. */
    volatile @Nullable CompletableFuture<?> login;

    volatile boolean committed;
    volatile boolean gateSold;
    volatile boolean gateRefused;

    private CallNotes(@Nullable CallNotes outer) {
        this.outer = outer;
    }

    static CallNotes ofANewCall() {
        return new CallNotes(innermost.get());
    }

    static CallNotes of(RequestView request) {
        return request.state(CallNotes.class, () -> new CallNotes(null));
    }

    /** Notes a call of {@code sessions.login}. */
    public static void loginBegan(RequestView request, CompletableFuture<?> login) {
        note(request, notes -> notes.login = login);
    }

    static void committed(RequestView request) {
        note(request, notes -> notes.committed = true);
    }

    public static void gateSold(RequestView request) {
        note(request, notes -> notes.gateSold = true);
    }

    public static void gateRefused(RequestView request) {
        note(request, notes -> notes.gateRefused = true);
    }

    private static void note(RequestView request, Consumer<CallNotes> event) {
        for (CallNotes call = innermost.get(); call != null; call = call.outer) {
            event.accept(call);
        }
        event.accept(of(request));
    }

    /** Takes the notes of this thread, and returns how to stop. */
    Runnable enter() {
        CallNotes before = innermost.get();
        innermost.set(this);
        return before == null ? innermost::remove : () -> innermost.set(before);
    }

    /** Takes the notes of a suspend function, whichever threads it runs on. */
    void carry(ProxyMethodInvocation call) {
        Coroutines.carry(call, innermost, this);
    }
}
