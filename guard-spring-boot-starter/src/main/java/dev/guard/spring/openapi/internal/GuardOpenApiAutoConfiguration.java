package dev.guard.spring.openapi.internal;

import dev.guard.session.GuardUser;
import dev.guard.spring.internal.OnSpringWeb;
import dev.guard.spring.internal.routes.Routes;
import org.springdoc.core.customizers.GlobalOpenApiCustomizer;
import org.springdoc.core.customizers.ParameterCustomizer;
import org.springdoc.core.utils.SpringDocUtils;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;

/** Shows in springdoc's documents which routes need a token, and how each may be refused. */
@AutoConfiguration
@ConditionalOnClass(GlobalOpenApiCustomizer.class)
@Conditional(OnSpringWeb.class)
public final class GuardOpenApiAutoConfiguration {
    GuardOpenApiAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean(name = "guardOpenApiCustomizer")
    GlobalOpenApiCustomizer guardOpenApiCustomizer(ApplicationContext context) {
        return new DocumentCustomizer(
                () -> context.getBean(Routes.class).all(), TokenScheme.of(context.getEnvironment()));
    }

    /** The user comes from the token, so it is no parameter of the API. */
    @Bean
    @ConditionalOnMissingBean(name = "guardOpenApiParameters")
    ParameterCustomizer guardOpenApiParameters() {
        SpringDocUtils.getConfig().addRequestWrapperToIgnore(GuardUser.class);
        // That list does not look inside an Optional.
        return (model, parameter) ->
                parameter.nestedIfOptional().getNestedParameterType() == GuardUser.class ? null : model;
    }
}
