package dev.guard.spring.redis.internal;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.event.EventBus;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;
import io.lettuce.core.resource.NettyCustomizer;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * Guard's own Lettuce client. It has the application's addresses, credentials and TLS, but short waits: Lettuce's
 * defaults are a minute for a handshake and up to 30 s between reconnects, and the application's are not Guard's to
 * change.
 */
final class LettuceClient implements AutoCloseable {
    private static final Duration MIN_CONNECT_TIMEOUT = Duration.ofSeconds(2);
    private static final int THREADS = 2;

    private final ClientResources resources;
    private final LettuceConnectionFactory copy;

    LettuceClient(RedisConnectionFactory factory, Duration timeout, EventBus events) {
        LettuceConnectionFactory original = (LettuceConnectionFactory) factory;
        LettuceClientConfiguration theirs = original.getClientConfiguration();
        Duration connectTimeout = timeout.compareTo(MIN_CONNECT_TIMEOUT) > 0 ? timeout : MIN_CONNECT_TIMEOUT;
        resources = resources(theirs, original.isClusterAware(), events);
        Map<String, Object> overrides = Map.of(
                "getClientResources", Optional.of(resources),
                "getClientOptions", Optional.of(options(theirs, original.isClusterAware(), connectTimeout)),
                "getCommandTimeout", connectTimeout,
                "getShutdownQuietPeriod", Duration.ZERO,
                "getReadFrom", Optional.empty());
        copy = new LettuceConnectionFactory(addressesOf(factory), withOverrides(theirs, overrides));
        copy.start();
    }

    /**
     * The application's configuration, but for the given getters. Copying it setting by setting would need a method for
     * TLS verification that Boot 3.2 lacks, and would silently drop any setting that a later Boot adds.
     */
    private static LettuceClientConfiguration withOverrides(
            LettuceClientConfiguration theirs, Map<String, Object> overrides) {
        return (LettuceClientConfiguration) Proxy.newProxyInstance(
                LettuceClientConfiguration.class.getClassLoader(),
                new Class<?>[] {LettuceClientConfiguration.class},
                (proxy, getter, args) -> overrides.containsKey(getter.getName())
                        ? overrides.get(getter.getName())
                        : getter.invoke(theirs, args));
    }

    /**
     * False for a static list of master and replicas: only Spring's connections know that list, and a Lettuce client
     * does not.
     */
    static boolean canCopy(RedisConnectionFactory factory) {
        return !RedisConfiguration.isStaticMasterReplicaConfiguration(addressesOf(factory));
    }

    /**
     * Reads a private field, because no public getter is right for every factory. One that was made from a plain {@code
     * RedisConfiguration} answers {@code getStandaloneConfiguration()} with localhost, and has no getter for the user
     * name or for a static list of replicas. {@code LettuceClientTest} fails if the field changes.
     */
    static RedisConfiguration addressesOf(RedisConnectionFactory factory) {
        return (RedisConfiguration)
                Objects.requireNonNull(new DirectFieldAccessor(factory).getPropertyValue("configuration"));
    }

    private static ClientResources resources(LettuceClientConfiguration theirs, boolean cluster, EventBus events) {
        ClientResources.Builder ours = ClientResources.builder()
                .ioThreadPoolSize(THREADS)
                .computationThreadPoolSize(THREADS)
                .eventBus(events)
                .commandLatencyRecorder(CommandLatencyRecorder.disabled())
                .reconnectDelay(Delay.exponential(Duration.ZERO, Duration.ofSeconds(1), 2, TimeUnit.MILLISECONDS));
        theirs.getClientResources()
                .ifPresent(shared -> ours.socketAddressResolver(shared.socketAddressResolver())
                        .addressResolverGroup(shared.addressResolverGroup()));
        NettyCustomizer customizer = theirs.getClientResources()
                .map(ClientResources::nettyCustomizer)
                .orElseGet(() -> new NettyCustomizer() {});
        return ours.nettyCustomizer(cluster ? new SharedFlushes(customizer) : customizer)
                .build();
    }

    private static ClientOptions options(LettuceClientConfiguration theirs, boolean cluster, Duration connectTimeout) {
        ClientOptions given = theirs.getClientOptions().orElseGet(ClientOptions::create);
        ClientOptions.Builder ours = cluster
                ? ClusterClientOptions.builder(given)
                        .topologyRefreshOptions(ClusterTopologyRefreshOptions.builder()
                                .enableAllAdaptiveRefreshTriggers()
                                .adaptiveRefreshTriggersTimeout(connectTimeout)
                                .build())
                : given.mutate();
        return ours.autoReconnect(true)
                .timeoutOptions(TimeoutOptions.create()) // no timer per command: callers keep their own deadline
                .socketOptions(given.getSocketOptions()
                        .mutate()
                        .connectTimeout(connectTimeout)
                        .build())
                .build();
    }

    AbstractRedisClient get() {
        return copy.getRequiredNativeClient();
    }

    @Override
    public void close() {
        copy.destroy();
        resources.shutdown(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
