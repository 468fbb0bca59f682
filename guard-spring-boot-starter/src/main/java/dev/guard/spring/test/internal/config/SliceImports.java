package dev.guard.spring.test.internal.config;

import dev.guard.spring.gate.internal.GuardGateAutoConfiguration;
import dev.guard.spring.internal.SetupAutoConfiguration;
import dev.guard.spring.internal.expression.KeyExpressionsAutoConfiguration;
import dev.guard.spring.internal.reactive.OriginalAddressesAutoConfiguration;
import dev.guard.spring.internal.servlet.TomcatAddressesAutoConfiguration;
import dev.guard.spring.internal.startup.SetupChecksAutoConfiguration;
import dev.guard.spring.ratelimit.internal.config.GuardRateLimitAutoConfiguration;
import dev.guard.spring.ratelimit.internal.config.LimitPathsAutoConfiguration;
import dev.guard.spring.redis.internal.GuardStoreAutoConfiguration;
import dev.guard.spring.session.internal.config.GuardSessionAutoConfiguration;
import dev.guard.spring.session.internal.config.GuardStreamsAutoConfiguration;
import dev.guard.spring.web.internal.config.GuardWebAutoConfiguration;
import dev.guard.spring.web.internal.config.GuardWebFluxAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/** What a {@code @WebMvcTest} or a {@code @WebFluxTest} gets: every check, and no monitoring. */
@ImportAutoConfiguration({
    SetupAutoConfiguration.class,
    SetupChecksAutoConfiguration.class,
    GuardStoreAutoConfiguration.class,
    GuardWebAutoConfiguration.class,
    GuardWebFluxAutoConfiguration.class,
    KeyExpressionsAutoConfiguration.class,
    OriginalAddressesAutoConfiguration.class,
    TomcatAddressesAutoConfiguration.class,
    GuardSessionAutoConfiguration.class,
    GuardStreamsAutoConfiguration.class,
    GuardRateLimitAutoConfiguration.class,
    LimitPathsAutoConfiguration.class,
    GuardGateAutoConfiguration.class,
    SliceDatabase.class
})
final class SliceImports {}
