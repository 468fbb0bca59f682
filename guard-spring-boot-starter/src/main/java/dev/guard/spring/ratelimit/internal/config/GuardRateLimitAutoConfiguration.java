package dev.guard.spring.ratelimit.internal.config;

import dev.guard.internal.redis.Backend;
import dev.guard.ratelimit.AsyncTokenBuckets;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.ratelimit.internal.Limiter;
import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.OwnBeanCheck;
import dev.guard.spring.internal.RouteProtection;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.ProxyCreatorRegistrar;
import dev.guard.spring.internal.aop.ResultJudge;
import dev.guard.spring.internal.aop.config.EndingsConfiguration;
import dev.guard.spring.internal.expression.KeyExpressions;
import dev.guard.spring.internal.servlet.RequestChecksConfiguration;
import dev.guard.spring.ratelimit.LimitResolver;
import dev.guard.spring.ratelimit.NamedLimits;
import dev.guard.spring.ratelimit.internal.DeclaredLimits;
import dev.guard.spring.ratelimit.internal.DeferredCalls;
import dev.guard.spring.ratelimit.internal.Enforcer;
import dev.guard.spring.ratelimit.internal.LimitAdvisor;
import dev.guard.spring.ratelimit.internal.LimitStartupCheck;
import dev.guard.spring.ratelimit.internal.LimitedRoutes;
import dev.guard.spring.ratelimit.internal.RateLimitProperties;
import dev.guard.spring.ratelimit.internal.ResolvedLimits;
import dev.guard.spring.ratelimit.internal.Rules;
import dev.guard.spring.ratelimit.internal.reactive.ReactiveLimitsConfiguration;
import dev.guard.spring.ratelimit.internal.servlet.PathLimits;
import dev.guard.spring.redis.internal.GuardStoreAutoConfiguration;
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
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.util.function.SingletonSupplier;

/** Rate limits. */
@AutoConfiguration(after = {GuardStoreAutoConfiguration.class, AopAutoConfiguration.class})
@EnableConfigurationProperties(RateLimitProperties.class)
@Import({
    ProxyCreatorRegistrar.class,
    EndingsConfiguration.class,
    RequestChecksConfiguration.class,
    ReactiveLimitsConfiguration.class,
    DuplicatesConfiguration.class
})
public final class GuardRateLimitAutoConfiguration {
    GuardRateLimitAutoConfiguration() {}

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    TokenBuckets guardTokenBuckets(Enforcer enforcer) {
        return enforcer.limiter();
    }

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    AsyncTokenBuckets guardAsyncTokenBuckets(Enforcer enforcer) {
        return enforcer.asyncLimiter();
    }

    @Bean
    OwnBeanCheck guardOwnTokenBucketsCheck(ConfigurableListableBeanFactory beans) {
        return new OwnBeanCheck(beans, TokenBuckets.class, "guardTokenBuckets");
    }

    @Bean
    OwnBeanCheck guardOwnAsyncTokenBucketsCheck(ConfigurableListableBeanFactory beans) {
        return new OwnBeanCheck(beans, AsyncTokenBuckets.class, "guardAsyncTokenBuckets");
    }

    @Bean
    Rules guardLimitRules(KeyExpressions expressions, RateLimitProperties properties, SetupMistakes mistakes) {
        return new Rules(expressions, properties.limits(), mistakes);
    }

    @Bean
    LimitStartupCheck guardLimitCheck(
            ConfigurableListableBeanFactory beans, Rules rules, RateLimitProperties properties) {
        return new LimitStartupCheck(beans, rules, properties.ignoreUnmatchedNames());
    }

    @Bean
    Enforcer guardLimitEnforcer(
            ApplicationContext context,
            ObjectProvider<Backend> backend,
            ObjectProvider<LimitResolver> resolver,
            KeyExpressions expressions,
            RateLimitProperties properties,
            SetupMistakes mistakes) {
        if (properties.maxLocalBuckets() < 1) {
            mistakes.add(
                    "guard.rate-limit.max-local-buckets is " + properties.maxLocalBuckets() + ".",
                    "Set it to 1 or more.");
        }
        // A child context has its parent's TokenBuckets bean, so it must charge the same buckets.
        Enforcer parents = context.getParent() == null
                ? null
                : context.getParent().getBeanProvider(Enforcer.class).getIfAvailable();
        Supplier<Limiter> limiter = parents != null
                ? parents::limiter
                : () -> new Limiter(
                        backend.getObject(),
                        properties.onStoreFailure(),
                        properties.localStoreSize(),
                        expressions.zone(),
                        Realm.of(context.getEnvironment()));
        return new Enforcer(limiter, new ResolvedLimits(resolver), properties.headers(), ResultJudge.of(context));
    }

    @Bean
    @ConditionalOnMissingBean
    NamedLimits guardNamedLimits(Rules rules, Enforcer enforcer) {
        return new DeclaredLimits(rules, enforcer);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean(name = "guardRateLimitAdvisor")
    static Advisor guardRateLimitAdvisor(
            ObjectProvider<Rules> rules, ObjectProvider<Enforcer> enforcer, ObjectProvider<DeferredCalls> deferred) {
        return new LimitAdvisor(once(rules), once(enforcer), deferred);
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
        @ConditionalOnMissingBean(name = "guardUserPathLimits")
        PathLimits guardUserPathLimits(Rules rules, Enforcer enforcer) {
            return new PathLimits(CheckOrder.USER_PATH_LIMITS, rules, enforcer);
        }

        @Bean
        RouteProtection guardLimitedRoutes(Rules rules) {
            return new LimitedRoutes(rules);
        }
    }
}
