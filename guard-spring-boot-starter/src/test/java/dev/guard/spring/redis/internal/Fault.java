package dev.guard.spring.redis.internal;

import dev.guard.testing.RedisServer;
import dev.guard.testing.ServerProcess;
import io.lettuce.core.ScriptOutputType;

/** The ways in which a real Redis stops serving. */
enum Fault {
    FROZEN,
    DEAD,
    LOADING,
    READ_ONLY;

    /** Slows the loading of a snapshot to 10 ms a key, and answers {@code LOADING} meanwhile. */
    static final String[] SLOW_LOADING = {
        "key-load-delay 10000", "loading-process-events-interval-bytes 1024", "rdbcompression no"
    };

    void begin(RedisServer redis) {
        switch (this) {
            case FROZEN -> redis.freeze();
            case DEAD -> redis.kill();
            case LOADING -> {
                redis.commands()
                        .eval("for i = 1, 9000 do redis.call('SET', i, ('x'):rep(1024)) end", ScriptOutputType.STATUS);
                redis.commands().save();
                redis.restart();
            }
            case READ_ONLY -> redis.commands().replicaof(redis.host(), ServerProcess.freePort());
        }
    }

    void end(RedisServer redis) {
        switch (this) {
            case FROZEN -> redis.thaw();
            case DEAD -> redis.restart();
            case LOADING -> {
                redis.deleteSnapshot();
                redis.restart();
            }
            case READ_ONLY -> redis.commands().replicaofNoOne();
        }
    }
}
