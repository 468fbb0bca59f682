package dev.guard.spring.internal.startup.paths;

import dev.guard.spring.internal.OnSpringWeb;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.startup.BestEffort;
import dev.guard.spring.ratelimit.internal.RateLimitProperties;
import dev.guard.spring.session.internal.GuardAuthProperties;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;

/** Checks every list of path patterns against the application's routes. */
@AutoConfiguration
@Conditional(OnSpringWeb.class)
public final class PathChecksAutoConfiguration {
    PathChecksAutoConfiguration() {}

    @Bean
    SetupCheck guardPathCheck(
            ApplicationContext context,
            ObjectProvider<RateLimitProperties> limits,
            ObjectProvider<GuardAuthProperties> auth) {
        return () -> BestEffort.check("path patterns", () -> {
            RateLimitProperties settings = limits.getIfAvailable(RateLimitProperties::new);
            PathCheck check = new PathCheck(context, settings.isIgnoreUnmatchedNames());
            settings.getLimits()
                    .forEach((name, limit) -> check.ofLimit(
                            "guard.rate-limit.limits." + name + ".paths", limit.paths(), limit.methods()));
            auth.ifAvailable(login -> {
                check.ofExceptions("guard.auth.public-paths", login.getPublicPaths());
                check.ofExceptions("guard.auth.query.paths", login.getQuery().getPaths());
                login.getAccounts().forEach((name, account) -> {
                    check.ofExceptions("guard.auth.accounts." + name + ".paths", account.getPaths());
                    check.ofExceptions("guard.auth.accounts." + name + ".public-paths", account.getPublicPaths());
                });
            });
        });
    }
}
