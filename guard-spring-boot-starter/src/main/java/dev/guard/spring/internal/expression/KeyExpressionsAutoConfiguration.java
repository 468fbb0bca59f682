package dev.guard.spring.internal.expression;

import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.request.ClientAddress;
import java.util.List;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/** The expression compiler that rate limits and gates share. */
@AutoConfiguration
@EnableConfigurationProperties(ExpressionProperties.class)
public final class KeyExpressionsAutoConfiguration {
    @Bean
    @ConditionalOnMissingBean
    KeyExpressions guardKeyExpressions(ApplicationContext context, ExpressionProperties properties) {
        ClassLoader loader = context.getClassLoader();
        // By class rather than by kind of context, so that a web application's tests can start without a server.
        boolean servlet = ClassUtils.isPresent("jakarta.servlet.http.HttpServletRequest", loader)
                && ClassUtils.isPresent("org.springframework.web.context.request.RequestContextHolder", loader);
        boolean webFlux = ClassUtils.isPresent("org.springframework.web.reactive.DispatcherHandler", loader);
        return new KeyExpressions(
                context,
                loader,
                servlet || webFlux ? clientAddress(Binder.get(context.getEnvironment())) : null,
                properties.zoneId(),
                context.getEnvironment(),
                SetupMistakes.of(context));
    }

    private static ClientAddress clientAddress(Binder binder) {
        List<String> proxies = binder.bind("guard.rate-limit.trusted-proxies", Bindable.listOf(String.class))
                .orElseGet(List::of);
        boolean anyoneCanForward = "framework"
                .equalsIgnoreCase(binder.bind("server.forward-headers-strategy", String.class)
                        .orElse(""));
        if (anyoneCanForward && proxies.isEmpty()) {
            LoggerFactory.getLogger(KeyExpressions.class)
                    .warn("With server.forward-headers-strategy=framework, a client can choose its own ip unless your"
                            + " proxy overwrites the forwarding headers. Set guard.rate-limit.trusted-proxies.");
        }
        return new ClientAddress(proxies);
    }
}
