package dev.guard.testing;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.sentinel.api.StatefulRedisSentinelConnection;
import io.lettuce.core.sentinel.api.sync.RedisSentinelCommands;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.testcontainers.containers.GenericContainer;

/** A throwaway Redis on a loopback port. */
public final class RedisServer implements AutoCloseable {
    static final RedisClient CLIENT = RedisClient.create();
    private static final Optional<Path> BINARY = Binaries.find("redis-server", "valkey-server");
    private static @Nullable RedisServer shared;

    private final String host;
    private final int port;
    private final List<String> command;
    private final Path folder;
    private @Nullable ServerProcess process;
    private @Nullable StatefulRedisConnection<String, String> connection;
    private @Nullable StatefulRedisSentinelConnection<String, String> sentinelConnection;

    private RedisServer(String host, int port, Path folder, List<String> command) {
        this.host = host;
        this.port = port;
        this.folder = folder;
        this.command = command;
    }

    /** The JVM's one Redis, in a container if none is installed. Tests keep apart by key prefix, and never stop it. */
    public static synchronized RedisServer shared() {
        if (shared == null) {
            shared = BINARY.isPresent() ? start() : inContainer();
        }
        return shared;
    }

    /** A Redis of the caller's own, with these lines of {@code redis.conf}. It needs an installed binary. */
    public static RedisServer start(String... configuration) {
        return launch(List.of(), "save \"\"\nrepl-diskless-sync-delay 0\n" + String.join("\n", configuration));
    }

    /** A Sentinel, with these lines of {@code sentinel.conf}. */
    public static RedisServer sentinel(String... configuration) {
        return launch(List.of("--sentinel"), String.join("\n", configuration));
    }

    private static RedisServer launch(List<String> flags, String configuration) {
        Path binary = BINARY.orElseThrow(() -> new IllegalStateException("redis-server is missing: run ./test.sh"));
        Path folder = ServerProcess.scratchFolder();
        int port = ServerProcess.freePort();
        Path file = folder.resolve("redis.conf");
        try {
            Files.writeString(file, "bind 127.0.0.1\nport " + port + "\n" + configuration + "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        List<String> command = new ArrayList<>(List.of(binary.toString(), file.toString()));
        command.addAll(flags);
        RedisServer server = new RedisServer("127.0.0.1", port, folder, command);
        server.restart();
        return server;
    }

    private static RedisServer inContainer() {
        GenericContainer<?> container = new GenericContainer<>("redis:7");
        container.withExposedPorts(6379).start();
        return new RedisServer(
                container.getHost(), container.getFirstMappedPort(), ServerProcess.scratchFolder(), List.of());
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    public RedisURI uri() {
        return RedisURI.create(host, port);
    }

    /** A connection for looking and meddling. Ask again after a restart. */
    public synchronized RedisCommands<String, String> commands() {
        if (connection == null) {
            connection = CLIENT.connect(uri());
        }
        return connection.sync();
    }

    /** As {@link #commands}, for a Sentinel. */
    public synchronized RedisSentinelCommands<String, String> sentinelCommands() {
        if (sentinelConnection == null) {
            sentinelConnection = CLIENT.connectSentinel(uri());
        }
        return sentinelConnection.sync();
    }

    /** The next start is empty. */
    public void deleteSnapshot() {
        folder.resolve("dump.rdb").toFile().delete();
    }

    /** How many {@code EVAL} and {@code EVALSHA} commands this server has run. */
    public long scriptCalls() {
        return Pattern.compile("cmdstat_eval(?:sha)?:calls=(\\d+)")
                .matcher(commands().info("commandstats"))
                .results()
                .mapToLong(calls -> Long.parseLong(calls.group(1)))
                .sum();
    }

    /** Stops the process without closing its sockets. */
    public void freeze() {
        process.signal("STOP");
    }

    public void thaw() {
        process.signal("CONT");
    }

    /** {@code kill -9}. */
    public synchronized void kill() {
        if (connection != null) {
            connection.close();
            connection = null;
        }
        if (sentinelConnection != null) {
            sentinelConnection.close();
            sentinelConnection = null;
        }
        if (process != null) {
            process.close();
        }
    }

    /** Starts again on the same port, empty unless the test has saved. */
    public void restart() {
        kill();
        process = ServerProcess.start(folder, command, () -> {
            try (Socket socket = new Socket(host, port)) {
                return socket.isConnected();
            }
        });
    }

    @Override
    public void close() {
        kill();
    }
}
