package dev.guard.spring.internal.startup;

import dev.guard.spring.internal.PropertyBinding;
import dev.guard.spring.internal.SetupMistakes;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.ConfigurableEnvironment;

/** The start-up checks that no single feature owns. */
@AutoConfiguration
public final class SetupChecksAutoConfiguration {
    SetupChecksAutoConfiguration() {}

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean(name = "guardPropertyBinding")
    static ConfigurationPropertiesBindHandlerAdvisor guardPropertyBinding(SetupMistakes mistakes) {
        return parent -> new PropertyBinding(parent, mistakes, PropertyNames.CLASSES::contains);
    }

    @Bean
    static PropertyNamesCheck guardPropertyNamesCheck(ConfigurableEnvironment environment, SetupMistakes mistakes) {
        return new PropertyNamesCheck(environment, mistakes);
    }

    @Bean
    static ProxyCheck guardProxyCheck(ConfigurableListableBeanFactory beans) {
        return new ProxyCheck(beans, SetupMistakes.of(beans));
    }
}
