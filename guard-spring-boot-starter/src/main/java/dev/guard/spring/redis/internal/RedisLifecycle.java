package dev.guard.spring.redis.internal;

import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;

/**
 * Closes Guard's connection when the context stops, as before a checkpoint, and opens it again when the context starts. It is
 * a bean of its own because Spring creates every {@code SmartLifecycle}, and the link must exist only if a feature needs it.
 *
 * <p>The link connects when it is created, and a context that is closing leaves it open until it is destroyed. So beans can
 * use Guard in {@code @PostConstruct} and {@code @PreDestroy}.
 */
final class RedisLifecycle implements SmartLifecycle, ApplicationListener<ContextClosedEvent> {
    /** Starts just after the connection factories, whose phase is 0, and stops long after the web server has drained. */
    private static final int PHASE = 1;

    private final ApplicationContext context;
    private volatile @Nullable RedisLink link;
    private volatile boolean running;
    private volatile boolean closing;

    RedisLifecycle(ApplicationContext context) {
        this.context = context;
    }

    void manage(RedisLink link) {
        this.link = link;
    }

    @Override
    public void start() {
        RedisLink managed = link;
        if (managed != null) {
            managed.reopen();
        }
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        RedisLink managed = link;
        if (managed != null && !closing) {
            managed.close();
        }
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        if (event.getApplicationContext().equals(context)) {
            closing = true;
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
