package dev.guard.spring.session.internal.streams.reactive;

import java.time.Duration;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.util.ClassUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;

/** Drops a client that does not read the end of its stream. Netty has no timeout for writes, and would keep it for ever. */
final class StuckClients {
    private static final Duration PATIENCE = Duration.ofMillis(700);

    private static final boolean NETTY =
            ClassUtils.isPresent("reactor.netty.Connection", StuckClients.class.getClassLoader());

    private StuckClients() {}

    /** Completes once it has dropped the client. Cancelling spares them. */
    static Mono<Void> dropLater(ServerWebExchange exchange) {
        return Mono.delay(PATIENCE).then(Mono.fromRunnable(() -> {
            if (NETTY) {
                OnNetty.drop(ServerHttpResponseDecorator.getNativeResponse(exchange.getResponse()));
            }
        }));
    }

    /** Loaded only where Reactor Netty is present. */
    private static final class OnNetty {
        private OnNetty() {}

        static void drop(Object response) {
            if (response instanceof Connection connection) {
                var unused = connection.channel().close();
            }
        }
    }
}
