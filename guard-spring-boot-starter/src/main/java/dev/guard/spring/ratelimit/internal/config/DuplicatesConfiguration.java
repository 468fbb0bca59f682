package dev.guard.spring.ratelimit.internal.config;

import static dev.guard.spring.ratelimit.internal.config.GuardRateLimitAutoConfiguration.once;

import dev.guard.duplicates.internal.Duplicates;
import dev.guard.internal.redis.Backend;
import dev.guard.ratelimit.OnStoreFailure;
import dev.guard.spring.internal.RouteProtection;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.expression.KeyExpressions;
import dev.guard.spring.ratelimit.internal.DeferredCalls;
import dev.guard.spring.ratelimit.internal.DuplicateKeys;
import dev.guard.spring.ratelimit.internal.DuplicateProperties;
import dev.guard.spring.ratelimit.internal.DuplicateRoutes;
import dev.guard.spring.ratelimit.internal.DuplicateRules;
import dev.guard.spring.ratelimit.internal.DuplicatesAdvisor;
import dev.guard.spring.ratelimit.internal.RateLimitProperties;
import dev.guard.spring.ratelimit.internal.reactive.ReactiveDuplicatesConfiguration;
import dev.guard.spring.ratelimit.internal.servlet.ServletDuplicatesConfiguration;
import java.util.Objects;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/** The beans behind {@code @RejectDuplicates}. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(DuplicateProperties.class)
@Import({ServletDuplicatesConfiguration.class, ReactiveDuplicatesConfiguration.class})
final class DuplicatesConfiguration {
    @Bean
    @Lazy
    Duplicates guardDuplicates(Backend backend, RateLimitProperties properties) {
        return new Duplicates(backend, properties.localStoreSize());
    }

    @Bean
    DuplicateRules guardDuplicateRules(
            KeyExpressions expressions,
            RateLimitProperties limits,
            DuplicateProperties properties,
            Environment environment) {
        return new DuplicateRules(
                expressions,
                new DuplicateKeys(expressions, properties.headers(), Realm.of(environment)),
                Objects.requireNonNullElse(limits.onStoreFailure(), OnStoreFailure.DENY));
    }

    /** A mistake stops start-up rather than the first call. So does a missing Redis, once the lazy store is asked for. */
    @Bean
    SetupCheck guardDuplicatesCheck(ConfigurableListableBeanFactory beans, DuplicateRules rules) {
        return () -> {
            if (rules.compileAll(beans)) {
                beans.getBean(Backend.class).mustKeep("the record of duplicate calls");
                beans.getBean(Duplicates.class);
            }
        };
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean(name = "guardDuplicatesAdvisor")
    static Advisor guardDuplicatesAdvisor(
            ObjectProvider<DuplicateRules> rules,
            ObjectProvider<Duplicates> duplicates,
            ObjectProvider<DeferredCalls> deferred) {
        return new DuplicatesAdvisor(once(rules), once(duplicates), deferred);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication
    static final class Web {
        @Bean
        RouteProtection guardDuplicateRoutes(DuplicateRules rules) {
            return new DuplicateRoutes(rules);
        }
    }
}
