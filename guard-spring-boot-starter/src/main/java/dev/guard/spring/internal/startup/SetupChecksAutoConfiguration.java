package dev.guard.spring.internal.startup;

import dev.guard.spring.internal.SetupMistakes;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;

/** The start-up checks that no single feature owns. */
@AutoConfiguration
public final class SetupChecksAutoConfiguration {
    SetupChecksAutoConfiguration() {}

    @Bean
    static PropertyNamesCheck guardPropertyNamesCheck(ConfigurableEnvironment environment, SetupMistakes mistakes) {
        return new PropertyNamesCheck(environment, mistakes);
    }

    @Bean
    static ProxyCheck guardProxyCheck(ConfigurableListableBeanFactory beans, Environment environment) {
        return new ProxyCheck(beans, SetupMistakes.of(beans));
    }
}
