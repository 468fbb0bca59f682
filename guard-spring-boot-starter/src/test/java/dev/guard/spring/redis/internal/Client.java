package dev.guard.spring.redis.internal;

import dev.guard.internal.redis.RedisTransport;
import dev.guard.internal.redis.Sharded;
import dev.guard.internal.support.Observer;
import dev.guard.testing.Nutcracker;
import java.time.Duration;
import org.redisson.spring.data.connection.RedissonConnectionFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration.JedisClientConfigurationBuilder;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import redis.clients.jedis.ClientSetInfoConfig;

/** The connection factories that applications have, each with its default timeouts. */
enum Client {
    LETTUCE,
    JEDIS,
    REDISSON;

    /** A factory that is started, as a bean would be. */
    Started start(Topology topology) {
        GenericApplicationContext context = new GenericApplicationContext();
        context.registerBean(RedisConnectionFactory.class, () -> factoryFor(topology));
        context.refresh();
        return new Started(context);
    }

    RedisConnectionFactory factoryFor(Topology topology) {
        return switch (this) {
            case LETTUCE -> new LettuceConnectionFactory(topology.spring());
            case JEDIS -> jedis(topology);
            case REDISSON -> new RedissonConnectionFactory(topology.redisson());
        };
    }

    private static JedisConnectionFactory jedis(Topology topology) {
        JedisClientConfigurationBuilder settings = JedisClientConfiguration.builder();
        if (topology.others().stream().anyMatch(Nutcracker.class::isInstance)) {
            settings.customize(client -> client.clientSetInfoConfig(ClientSetInfoConfig.DISABLED));
        }
        JedisClientConfiguration pooled = settings.usePooling().build();
        if (topology.spring() instanceof RedisClusterConfiguration cluster) {
            return new JedisConnectionFactory(cluster, pooled);
        }
        if (topology.spring() instanceof RedisSentinelConfiguration sentinel) {
            return new JedisConnectionFactory(sentinel, pooled);
        }
        return new JedisConnectionFactory((RedisStandaloneConfiguration) topology.spring(), pooled);
    }

    /** Closing it also closes what was opened on it. */
    record Started(GenericApplicationContext context) implements AutoCloseable {
        RedisLink link(Duration timeout) {
            return link(timeout, Sharded.AUTO);
        }

        RedisLink link(Duration timeout, Sharded sharded) {
            return kept(new RedisLink(factory(), "guard:", timeout, sharded, Observer.NONE));
        }

        Node node(Duration timeout) {
            return node(timeout, Sharded.AUTO);
        }

        Node node(Duration timeout, Sharded sharded) {
            return kept(new Node(link(timeout, sharded).runner()));
        }

        RedisTransport transport() {
            RedisTransport transport = kept(RedisLink.transportFor(factory(), Duration.ofSeconds(20)));
            transport.connect();
            return transport;
        }

        private RedisConnectionFactory factory() {
            return context.getBean(RedisConnectionFactory.class);
        }

        private <T extends AutoCloseable> T kept(T opened) {
            DisposableBean closer = opened::close;
            context.getDefaultListableBeanFactory().registerDisposableBean(opened.toString(), closer);
            return opened;
        }

        @Override
        public void close() {
            context.close();
        }
    }
}
