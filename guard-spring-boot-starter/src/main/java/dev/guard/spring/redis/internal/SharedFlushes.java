package dev.guard.spring.redis.internal;

import io.lettuce.core.resource.NettyCustomizer;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.handler.flush.FlushConsolidationHandler;

/**
 * Writes all the commands that are ready for one master to its socket at once. On Cluster each slot has batches of its own,
 * so they are many and small, and a system call for each would cost both sides more than the scripts do. Nothing waits for
 * a timer: the flush comes when the connection's thread has done the work that it already has.
 */
final class SharedFlushes implements NettyCustomizer {
    private final NettyCustomizer theirs;

    SharedFlushes(NettyCustomizer theirs) {
        this.theirs = theirs;
    }

    @Override
    public void afterBootstrapInitialized(Bootstrap bootstrap) {
        theirs.afterBootstrapInitialized(bootstrap);
    }

    @Override
    public void afterChannelInitialized(Channel channel) {
        channel.pipeline()
                .addFirst(new FlushConsolidationHandler(
                        FlushConsolidationHandler.DEFAULT_EXPLICIT_FLUSH_AFTER_FLUSHES, true));
        theirs.afterChannelInitialized(channel);
    }
}
