package dev.guard.spring.internal.reactive;

import dev.guard.spring.internal.ConditionalOnWebFlux;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigureOrder;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.web.server.adapter.WebHttpHandlerBuilder;

/** It comes last, when it is known whether Boot or the application has a transformer of forwarding headers. */
@AutoConfiguration
@AutoConfigureOrder(Ordered.LOWEST_PRECEDENCE)
@ConditionalOnWebFlux
public final class OriginalAddressesAutoConfiguration {
    @Bean
    @ConditionalOnBean(name = WebHttpHandlerBuilder.FORWARDED_HEADER_TRANSFORMER_BEAN_NAME)
    OriginalAddresses guardOriginalAddresses() {
        return new OriginalAddresses();
    }
}
