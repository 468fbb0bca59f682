package dev.guard.spring.internal.reactive;

import dev.guard.spring.internal.request.RequestView.Addresses;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import org.apache.catalina.connector.RequestFacade;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.Ordered;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.ClassUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.server.adapter.ForwardedHeaderTransformer;
import org.springframework.web.server.adapter.WebHttpHandlerBuilder;
import reactor.core.publisher.Mono;

/**
 * Reads a request's addresses as they arrived. Spring's {@code ForwardedHeaderTransformer} believes the forwarding headers
 * from anyone and removes them, before there is an exchange. So where it runs, this class is a bean that notes the
 * addresses ahead of it, and carries them to the exchange in the Reactor context.
 */
public final class OriginalAddresses implements HttpHandlerDecoratorFactory, WebFilter, Ordered {
    private static final boolean TOMCAT =
            ClassUtils.isPresent("org.apache.catalina.Valve", OriginalAddresses.class.getClassLoader());

    OriginalAddresses() {}

    /** Whether the application has a transformer that does more than remove the headers. */
    public static boolean areReplaced(BeanFactory beans) {
        String name = WebHttpHandlerBuilder.FORWARDED_HEADER_TRANSFORMER_BEAN_NAME;
        return beans.containsBean(name)
                && !beans.getBean(name, ForwardedHeaderTransformer.class).isRemoveOnly();
    }

    static Addresses of(ServerWebExchange exchange) {
        Addresses now = read(exchange.getRequest());
        Addresses noted = TOMCAT ? OnTomcat.notedIn(exchange.getRequest()) : null;
        Addresses arrived = noted == null ? exchange.getAttribute(Addresses.AS_ARRIVED) : noted;
        return arrived == null ? now : new Addresses(now.reported(), arrived.peer(), arrived.forwardedFor());
    }

    /** The server's own request; null for a mock. */
    static @Nullable Object nativeOf(ServerHttpRequest request) {
        try {
            return ServerHttpRequestDecorator.getNativeRequest(request);
        } catch (IllegalArgumentException | IllegalStateException aMock) {
            return null;
        }
    }

    private static Addresses read(ServerHttpRequest request) {
        String reported = textOf(request.getRemoteAddress());
        SocketAddress peer = ExchangeView.NETTY ? NettyRequests.peerOf(request) : null;
        return new Addresses(
                reported,
                peer == null ? reported : textOf(peer),
                List.copyOf(HeaderAccess.lines(request.getHeaders(), "X-Forwarded-For")));
    }

    private static @Nullable String textOf(@Nullable SocketAddress address) {
        if (!(address instanceof InetSocketAddress socket)) {
            return null;
        }
        return socket.isUnresolved()
                ? socket.getHostString()
                : socket.getAddress().getHostAddress();
    }

    @Override
    public HttpHandler apply(HttpHandler handler) {
        return (request, response) -> {
            Addresses arrived = read(request);
            return handler.handle(request, response)
                    .contextWrite(context -> context.put(Addresses.AS_ARRIVED, arrived));
        };
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return Mono.deferContextual(context -> {
            context.getOrEmpty(Addresses.AS_ARRIVED)
                    .ifPresent(arrived -> exchange.getAttributes().put(Addresses.AS_ARRIVED, arrived));
            return chain.filter(exchange);
        });
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    /** Loaded only where Tomcat is present, on which a valve notes the addresses. */
    private static final class OnTomcat {
        static @Nullable Addresses notedIn(ServerHttpRequest request) {
            return nativeOf(request) instanceof RequestFacade tomcat
                    ? (Addresses) tomcat.getAttribute(Addresses.AS_ARRIVED)
                    : null;
        }
    }
}
