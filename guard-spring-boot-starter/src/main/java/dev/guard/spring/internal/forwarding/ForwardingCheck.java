package dev.guard.spring.internal.forwarding;

import dev.guard.spring.internal.Gateways;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.reactive.OriginalAddresses;
import dev.guard.spring.internal.servlet.ForwardingFilters;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * Finds the set-ups in which a client could write its own address into {@code X-Forwarded-For} or {@code Forwarded}, and
 * so get a new bucket for each call. They matter where an expression reads {@code ip}, and at a gateway, which tells its
 * services the address.
 */
public final class ForwardingCheck implements SetupCheck {
    private static final String STRATEGY = "server.forward-headers-strategy";

    /** Boot 4.2 has this name too. Its word for {@code native} is {@code web-server}. */
    private static final String NEWER_STRATEGY = "server.request.header.forwarded.strategy";

    private static final String NEWER_VALUES =
            "org.springframework.boot.web.server.autoconfigure.ForwardedHeaderStrategy";
    private static final String LIST_PROXIES = "List your proxies in guard.rate-limit.trusted-proxies.";
    private static final String SERVER_FACTORY = "org.springframework.boot.web.server.WebServerFactory";

    private final ConfigurableApplicationContext context;
    private final boolean trustsProxies;
    private final Binder binder;
    private final SetupMistakes mistakes;
    private volatile boolean readsIp;
    private volatile boolean hasRun;
    private volatile boolean believesAnyone;

    public ForwardingCheck(ConfigurableApplicationContext context, boolean trustsProxies) {
        this.context = context;
        this.trustsProxies = trustsProxies;
        this.binder = Binder.get(context.getEnvironment());
        this.mistakes = SetupMistakes.of(context);
    }

    /** Notes that an expression reads {@code ip}. A lazy bean's may be seen only after the check has run. */
    public void ipIsRead() {
        readsIp = true;
        if (hasRun) {
            run();
        }
    }

    /** Whether a request's remote address may be whatever its client wrote in a header. */
    public boolean believesAnyone() {
        return believesAnyone;
    }

    @Override
    public void run() {
        hasRun = true;
        boolean gateway = Gateways.runsIn(context.getBeanFactory());
        if (!readsIp && !gateway) {
            return;
        }
        String forged = ", a client can choose its own ip, and "
                + (readsIp ? "an expression reads ip." : "the gateway would pass that on to its services.");
        String reader = readerOfHeaders();
        believesAnyone = reader != null;

        if (isNative() && (runsOn("Jetty") || runsOn("Undertow"))) {
            // These replace the connection's own address, so Guard cannot tell whether a proxy sent the header.
            mistakes.add(
                    withNative() + "Jetty or Undertow" + forged,
                    "Set " + strategyName() + " to none or framework. " + LIST_PROXIES);
        } else if (!trustsProxies && gatewayTrustsProxies(gateway)) {
            mistakes.add(
                    "The gateway has trusted-proxies and Guard has none, so either all clients have the proxy's ip, or a"
                            + " client can choose its own ip.",
                    LIST_PROXIES);
        } else if (!trustsProxies && readsIp && reader != null) {
            mistakes.add(reader + forged, LIST_PROXIES + " With no proxy, do not have these headers read.");
        }
    }

    /** What believes the headers from anyone. Tomcat does not: it has a list of proxies of its own. */
    private @Nullable String readerOfHeaders() {
        if (setting(strategyName()).equalsIgnoreCase("framework")) {
            return "With " + strategyName() + "=framework";
        } else if (isNative() && runsOn("Netty")) {
            return withNative() + "Netty";
        } else if (isWebFlux() && OriginalAddresses.areReplaced(context)) {
            return "With a ForwardedHeaderTransformer bean";
        }
        return hasServlets() && ForwardingFilters.believeAnyone(context) ? "With a ForwardedHeaderFilter bean" : null;
    }

    private boolean isNative() {
        CloudPlatform cloud = CloudPlatform.getActive(context.getEnvironment());
        String strategy = setting(strategyName());
        return strategy.isEmpty()
                ? cloud != null && cloud.isUsingForwardHeaders()
                : strategy.matches("(?i)native|web[-_ ]?server");
    }

    private String withNative() {
        return "With " + strategyName() + (strategyName().equals(STRATEGY) ? "=native" : "=web-server")
                + ", the default on a cloud platform, on ";
    }

    private String strategyName() {
        return setting(STRATEGY).isEmpty() && ClassUtils.isPresent(NEWER_VALUES, context.getClassLoader())
                ? NEWER_STRATEGY
                : STRATEGY;
    }

    /** WebFlux looks its dispatcher up by this name. */
    private boolean isWebFlux() {
        return context.containsBean("webHandler");
    }

    private boolean hasServlets() {
        return Stream.of("jakarta.servlet.Filter", "org.springframework.web.filter.ForwardedHeaderFilter")
                .allMatch(name -> ClassUtils.isPresent(name, context.getClassLoader()));
    }

    /** By the name of the factory's class, whose package differs between Boot 3 and 4. */
    private boolean runsOn(String server) {
        ClassLoader loader = context.getClassLoader();
        return ClassUtils.isPresent(SERVER_FACTORY, loader)
                && Arrays.stream(context.getBeanNamesForType(
                                ClassUtils.resolveClassName(SERVER_FACTORY, loader), true, false))
                        .flatMap(name -> Stream.ofNullable(context.getType(name, false)))
                        .anyMatch(factory -> factory.getSimpleName().contains(server));
    }

    /** Servlet services often share a gateway's settings. On WebFlux, these make Netty believe the first address. */
    private boolean gatewayTrustsProxies(boolean gateway) {
        Stream<String> kinds = isWebFlux()
                ? Stream.of("", "server.webflux.")
                : gateway ? Stream.of("mvc.", "server.webmvc.") : Stream.empty();
        return kinds.anyMatch(kind ->
                !setting("spring.cloud.gateway." + kind + "trusted-proxies").isEmpty());
    }

    private String setting(String name) {
        return binder.bind(name, String.class).orElse("").strip();
    }
}
