package dev.guard.spring.session.internal.streams.reactive;

import dev.guard.spring.internal.ConditionalOnWebFlux;
import dev.guard.spring.session.internal.streams.SessionStreams;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.web.reactive.socket.server.WebSocketService;
import org.springframework.web.reactive.socket.server.support.WebSocketHandlerAdapter;

/** Finds the streams and WebSockets of WebFlux. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebFlux
public final class ReactiveStreamsConfiguration {

    @Bean
    StreamWebFilter guardStreamWebFilter(SessionStreams streams) {
        return new StreamWebFilter(streams);
    }

    @Bean
    SocketAdapter guardSocketAdapter(ObjectProvider<WebSocketHandlerAdapter> adapters, SessionStreams streams) {
        return new SocketAdapter(adapters, streams);
    }

    /** Spring Cloud Gateway upgrades through such a bean. One that is declared by its class has to keep that class. */
    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static BeanPostProcessor guardSocketServices(
            ConfigurableListableBeanFactory beans, ObjectProvider<SessionStreams> streams) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (bean instanceof WebSocketService service
                        && beans.containsBeanDefinition(name)
                        && beans.getMergedBeanDefinition(name)
                                        .getResolvableType()
                                        .toClass()
                                == WebSocketService.class) {
                    return (WebSocketService) (exchange, handler) -> service.handleRequest(
                            exchange, WatchedSocket.around(handler, exchange, streams.getObject()));
                }
                return bean;
            }
        };
    }
}
