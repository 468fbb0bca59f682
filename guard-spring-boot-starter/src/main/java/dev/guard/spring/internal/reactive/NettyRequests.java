package dev.guard.spring.internal.reactive;

import java.net.SocketAddress;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import reactor.netty.Connection;
import reactor.netty.http.server.HttpServerRequest;

/** What only Reactor Netty knows about a request. Loaded only where that is present. */
final class NettyRequests {

    private NettyRequests() {}

    /** The other end of the connection, whatever a forwarding header says; null if the request is not Netty's. */
    static @Nullable SocketAddress peerOf(ServerHttpRequest request) {
        return OriginalAddresses.nativeOf(request) instanceof HttpServerRequest netty
                ? netty.connectionRemoteAddress()
                : null;
    }

    static @Nullable Executor eventLoopOf(ServerHttpRequest request) {
        return OriginalAddresses.nativeOf(request) instanceof Connection connection
                ? connection.channel().eventLoop()
                : null;
    }
}
