package dev.guard.spring.internal.startup.reactive;

import dev.guard.session.AsyncSessions;
import dev.guard.session.Sessions;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.ratelimit.NamedLimits;
import dev.guard.spring.session.ReactiveSessions;
import dev.guard.spring.session.internal.WebAccounts;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Looks for settings that mean something else on WebFlux than on servlets. */
final class SettingsCheck {
    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final Binder binder;
    private final SetupMistakes mistakes;

    SettingsCheck(ConfigurableListableBeanFactory beans, Environment environment) {
        this.beans = beans;
        this.environment = environment;
        this.binder = Binder.get(environment);
        this.mistakes = SetupMistakes.of(beans);
    }

    void run() {
        checkCookie();
        checkForwarding();
    }

    private void checkCookie() {
        if (beans.getBeanProvider(WebAccounts.class).stream().anyMatch(WebAccounts::hasCookies)
                && usersOf(ReactiveSessions.class).findAny().isEmpty()) {
            Stream.concat(usersOf(Sessions.class), usersOf(AsyncSessions.class))
                    .findFirst()
                    .ifPresent(bean -> mistakes.add(
                            "guard.auth.cookie is on, but a login by the bean " + bean
                                    + " sets no cookie: on WebFlux only" + " ReactiveSessions knows the request.",
                            "Inject ReactiveSessions there."));
        }
    }

    /** The application's beans that have had this one injected. Guard's own all have names with one prefix. */
    private Stream<String> usersOf(Class<?> type) {
        return Arrays.stream(beans.getBeanNamesForType(type, true, false))
                .flatMap(name -> Arrays.stream(beans.getDependentBeans(name)))
                .filter(name -> !name.startsWith("guard"));
    }

    /** Tomcat believes forwarding headers only from a private address. Netty believes them from anyone. */
    private void checkForwarding() {
        CloudPlatform cloud = CloudPlatform.getActive(environment);
        String strategy = binder.bind("server.forward-headers-strategy", String.class)
                .orElse(cloud != null && cloud.isUsingForwardHeaders() ? "native" : "none")
                .strip();
        boolean trustsProxies =
                binder
                        .bind("guard.rate-limit.trusted-proxies", Bindable.listOf(String.class))
                        .orElseGet(List::of)
                        .stream()
                        .anyMatch(StringUtils::hasText);
        if (trustsProxies && strategy.equalsIgnoreCase("framework")) {
            mistakes.add(
                    "With server.forward-headers-strategy=framework, WebFlux removes X-Forwarded-For before Guard can check it"
                            + " against guard.rate-limit.trusted-proxies, so all clients of a proxy share one ip.",
                    "Set server.forward-headers-strategy to native or none.");
        } else if (!trustsProxies && strategy.equalsIgnoreCase("native") && hasLimits()) {
            // As on servlets, this is no finding for guard.strict: the proxy may well overwrite the headers.
            LoggerFactory.getLogger(SettingsCheck.class)
                    .warn(
                            "With server.forward-headers-strategy=native, the default on a cloud platform, a client of Netty"
                                    + " can choose its own ip unless your proxy overwrites the forwarding headers. Set"
                                    + " guard.rate-limit.trusted-proxies.");
        } else if (!trustsProxies && gatewayTrustsProxies() && hasLimits()) {
            LoggerFactory.getLogger(SettingsCheck.class)
                    .warn("With the gateway's trusted-proxies set, a client can choose its own ip unless your proxy"
                            + " overwrites the forwarding headers. Set guard.rate-limit.trusted-proxies too.");
        }
    }

    /** Spring Cloud Gateway then takes the first address in {@code X-Forwarded-For} as the remote address. */
    private boolean gatewayTrustsProxies() {
        return Stream.of("spring.cloud.gateway.server.webflux.trusted-proxies", "spring.cloud.gateway.trusted-proxies")
                .anyMatch(name ->
                        StringUtils.hasText(binder.bind(name, String.class).orElse("")));
    }

    private boolean hasLimits() {
        return beans.getBeanProvider(NamedLimits.class).stream()
                .anyMatch(limits -> !limits.names().isEmpty());
    }
}
