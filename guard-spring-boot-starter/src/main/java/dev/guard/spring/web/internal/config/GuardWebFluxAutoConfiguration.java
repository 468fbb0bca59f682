package dev.guard.spring.web.internal.config;

import dev.guard.spring.internal.ConditionalOnWebFlux;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.reactive.Dispatchers;
import dev.guard.spring.internal.reactive.ExchangeChecksConfiguration;
import dev.guard.spring.web.ReactiveRefusalFormat;
import dev.guard.spring.web.RefusalFormat;
import dev.guard.spring.web.RefusalMessages;
import dev.guard.spring.web.internal.BundledMessages;
import dev.guard.spring.web.internal.ProblemJson;
import dev.guard.spring.web.internal.reactive.RefusalResponder;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Puts Guard's filter into a WebFlux application, and turns refusals into HTTP responses. */
@AutoConfiguration
@ConditionalOnWebFlux
@Import(ExchangeChecksConfiguration.class)
public final class GuardWebFluxAutoConfiguration {

    GuardWebFluxAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    ReactiveRefusalFormat guardReactiveRefusalFormat() {
        return (refusal, message, exchange) ->
                ProblemJson.of(refusal, message, exchange.getRequest().getPath().value());
    }

    @Bean
    @ConditionalOnMissingBean
    RefusalMessages guardRefusalMessages(ApplicationContext context) {
        return new BundledMessages(context);
    }

    @Bean
    RefusalResponder guardRefusalResponder(
            ReactiveRefusalFormat format,
            RefusalMessages messages,
            ApplicationContext context,
            Dispatchers dispatchers) {
        return new RefusalResponder(format, messages, context, dispatchers);
    }

    /** An application that serves both stacks from one configuration has a format for each. */
    @Bean
    SetupCheck guardRefusalFormatCheck(ApplicationContext context, SetupMistakes mistakes) {
        return () -> {
            if (context.containsBean("guardReactiveRefusalFormat")) {
                for (String name : context.getBeanNamesForType(RefusalFormat.class, true, false)) {
                    mistakes.add(
                            "The RefusalFormat '" + name + "' shapes no refusal in a WebFlux application.",
                            "Declare a ReactiveRefusalFormat in its place.");
                }
            }
        };
    }
}
