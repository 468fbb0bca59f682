package dev.guard.spring.ratelimit.internal.config;

import dev.guard.internal.redis.Backend;
import dev.guard.ratelimit.AsyncTokenBuckets;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.ratelimit.internal.Limiter;
import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.RouteProtection;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.ProxyCreatorRegistrar;
import dev.guard.spring.internal.expression.KeyExpressions;
import dev.guard.spring.internal.servlet.RequestChecksConfiguration;
import dev.guard.spring.ratelimit.LimitResolver;
import dev.guard.spring.ratelimit.NamedLimits;
import dev.guard.spring.ratelimit.internal.DeferredCalls;
import dev.guard.spring.ratelimit.internal.Enforcer;
import dev.guard.spring.ratelimit.internal.LimitAdvisor;
import dev.guard.spring.ratelimit.internal.LimitStartupCheck;
import dev.guard.spring.ratelimit.internal.LimitedRoutes;
import dev.guard.spring.ratelimit.internal.RateLimitProperties;
import dev.guard.spring.ratelimit.internal.ResolvedLimits;
import dev.guard.spring.ratelimit.internal.RuleCompiler;
import dev.guard.spring.ratelimit.internal.Rules;
import dev.guard.spring.ratelimit.internal.reactive.ReactiveLimitsConfiguration;
import dev.guard.spring.ratelimit.internal.servlet.PathLimits;
import dev.guard.spring.redis.internal.GuardStoreAutoConfiguration;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/** Rate limits. */
@AutoConfiguration(after = {GuardStoreAutoConfiguration.class, AopAutoConfiguration.class})
@EnableConfigurationProperties(RateLimitProperties.class)
@Import({
    ProxyCreatorRegistrar.class,
    RequestChecksConfiguration.class,
    ReactiveLimitsConfiguration.class,
    DuplicatesConfiguration.class
})
public final class GuardRateLimitAutoConfiguration {
    GuardRateLimitAutoConfiguration() {}

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    TokenBuckets guardTokenBuckets(Backend backend, RateLimitProperties properties, KeyExpressions expressions) {
        return new Limiter(backend, properties.getOnStoreFailure(), maxLocalBuckets(properties), expressions.zone());
    }

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    AsyncTokenBuckets guardAsyncTokenBuckets(TokenBuckets buckets) {
        return AsyncTokenBuckets.of(buckets);
    }

    @Bean
    Rules guardLimitRules(
            KeyExpressions expressions,
            Environment environment,
            RateLimitProperties properties,
            SetupMistakes mistakes) {
        return new Rules(new RuleCompiler(expressions, environment, mistakes), properties.getLimits());
    }

    @Bean
    LimitStartupCheck guardLimitCheck(
            ConfigurableListableBeanFactory beans, Rules rules, RateLimitProperties properties) {
        return new LimitStartupCheck(beans, rules, properties.isIgnoreUnmatchedNames());
    }

    @Bean
    Enforcer guardLimitEnforcer(
            ObjectProvider<TokenBuckets> buckets,
            ObjectProvider<AsyncTokenBuckets> asyncBuckets,
            ObjectProvider<LimitResolver> resolver,
            RateLimitProperties properties) {
        return new Enforcer(once(buckets), once(asyncBuckets), new ResolvedLimits(resolver), properties.getHeaders());
    }

    @Bean
    @ConditionalOnMissingBean
    NamedLimits guardNamedLimits(
            Rules rules, ObjectProvider<TokenBuckets> buckets, ObjectProvider<LimitResolver> resolver) {
        return new NamedLimits(rules, once(buckets), new ResolvedLimits(resolver));
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean(name = "guardRateLimitAdvisor")
    static Advisor guardRateLimitAdvisor(
            ObjectProvider<Rules> rules, ObjectProvider<Enforcer> enforcer, ObjectProvider<DeferredCalls> deferred) {
        return new LimitAdvisor(
                once(rules),
                once(enforcer),
                SingletonSupplier.of(() -> Optional.ofNullable(deferred.getIfAvailable()))::obtain);
    }

    static long maxLocalBuckets(RateLimitProperties properties) {
        if (properties.getMaxLocalBuckets() < 1) {
            throw new SetupException(
                    "guard.rate-limit.max-local-buckets is " + properties.getMaxLocalBuckets() + ".",
                    "Set it to 1 or more.");
        }
        return properties.getMaxLocalBuckets();
    }

    static <T> Supplier<T> once(ObjectProvider<T> bean) {
        return SingletonSupplier.of(() -> bean.getObject());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnClass(name = "org.springframework.web.servlet.DispatcherServlet")
    static final class Web {
        @Bean
        @ConditionalOnMissingBean(name = "guardPathLimits")
        PathLimits guardPathLimits(Rules rules, Enforcer enforcer) {
            return new PathLimits(CheckOrder.PATH_LIMITS, rules, enforcer);
        }

        @Bean
        RouteProtection guardLimitedRoutes(Rules rules) {
            return new LimitedRoutes(rules);
        }
    }
}
