package dev.guard.spring.session.internal.streams.servlet;

import dev.guard.spring.session.internal.streams.SessionStreams;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.web.accept.ContentNegotiationManager;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/** Finds the streams and WebSockets of Spring MVC. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
public final class ServletStreamsConfiguration {

    /** It comes first, so that it sees the bytes as they are sent, and handlers still get the application's own wrapper. */
    @Bean
    @ConditionalOnMissingBean(name = "guardStreamFilter")
    FilterRegistrationBean<Filter> guardStreamFilter(SessionStreams streams) {
        FilterRegistrationBean<Filter> registration = new FilterRegistrationBean<>(new StreamFilter(streams));
        registration.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
        registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
        return registration;
    }

    @Bean
    SmartInitializingSingleton guardEmitterResults(
            ObjectProvider<RequestMappingHandlerAdapter> adapters,
            ObjectProvider<ContentNegotiationManager> negotiation) {
        return () -> adapters.forEach(
                adapter -> EmitterResults.install(adapter, negotiation.getIfUnique(ContentNegotiationManager::new)));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(
            name = {
                "org.springframework.web.servlet.DispatcherServlet",
                "org.springframework.web.socket.WebSocketHandler"
            })
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static final class WebSockets {
        @Bean
        HandshakeAdapter guardHandshakeAdapter(SessionStreams streams) {
            return new HandshakeAdapter(streams);
        }
    }
}
