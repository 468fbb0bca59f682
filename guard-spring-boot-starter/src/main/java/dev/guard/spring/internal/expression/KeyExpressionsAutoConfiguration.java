package dev.guard.spring.internal.expression;

import dev.guard.spring.internal.PropertyBinding;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.forwarding.ForwardingCheck;
import dev.guard.spring.internal.request.ClientAddress;
import java.time.ZoneOffset;
import java.util.List;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/** The expression compiler that rate limits and gates share. */
@AutoConfiguration
@EnableConfigurationProperties(ExpressionProperties.class)
public final class KeyExpressionsAutoConfiguration {
    @Bean
    @ConditionalOnMissingBean
    ClientAddress guardClientAddress(ApplicationContext context) {
        SetupMistakes mistakes = SetupMistakes.of(context);
        List<String> proxies = PropertyBinding.binder(context.getEnvironment(), mistakes)
                .bind("guard.rate-limit.trusted-proxies", Bindable.listOf(String.class))
                .orElseGet(List::of);
        return mistakes.attempt(() -> new ClientAddress(proxies)).orElseGet(() -> new ClientAddress(List.of()));
    }

    @Bean
    @ConditionalOnMissingBean
    ForwardingCheck guardForwardingCheck(ConfigurableApplicationContext context, ClientAddress address) {
        return new ForwardingCheck(context, address.hasProxies());
    }

    @Bean
    @ConditionalOnMissingBean
    KeyExpressions guardKeyExpressions(
            ApplicationContext context,
            ExpressionProperties properties,
            ClientAddress address,
            ForwardingCheck forwarding) {
        ClassLoader loader = context.getClassLoader();
        // By class rather than by kind of context, so that a web application's tests can start without a server.
        boolean servlet = ClassUtils.isPresent("jakarta.servlet.http.HttpServletRequest", loader)
                && ClassUtils.isPresent("org.springframework.web.context.request.RequestContextHolder", loader);
        boolean webFlux = ClassUtils.isPresent("org.springframework.web.reactive.DispatcherHandler", loader);
        SetupMistakes mistakes = SetupMistakes.of(context);
        return new KeyExpressions(
                context,
                loader,
                servlet || webFlux ? address : null,
                mistakes.attempt(properties::zoneId).orElse(ZoneOffset.UTC),
                context.getEnvironment(),
                forwarding::ipIsRead);
    }
}
