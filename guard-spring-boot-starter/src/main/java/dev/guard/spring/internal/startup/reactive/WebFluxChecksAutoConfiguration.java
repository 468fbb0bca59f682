package dev.guard.spring.internal.startup.reactive;

import dev.guard.spring.internal.ConditionalOnWebFlux;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.internal.startup.BestEffort;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** Reports at start-up what would work in Spring MVC, and does not in WebFlux. */
@AutoConfiguration
@ConditionalOnWebFlux
public final class WebFluxChecksAutoConfiguration {

    WebFluxChecksAutoConfiguration() {}

    /** Before any bean exists, so that the warning about a gate comes before the complaint that it has no database. */
    @Bean
    static BeanFactoryPostProcessor guardWebFluxCodeCheck(Environment environment) {
        return beans -> new CodeCheck(SetupMistakes.of(beans)).inspect(AnnotationScanner.definedClasses(beans));
    }

    @Bean
    SetupCheck guardWebFluxSettingsCheck(ConfigurableListableBeanFactory beans, Environment environment) {
        return () -> BestEffort.check("the WebFlux settings", new SettingsCheck(beans, environment)::run);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.security.web.server.SecurityWebFilterChain")
    static final class WithSpringSecurity {
        @Bean
        SetupCheck guardWebFluxSecurityCheck(ApplicationContext context) {
            return () -> BestEffort.check("Spring Security's chains", () -> SecurityCheck.run(context));
        }
    }
}
