package dev.guard.spring.internal.expression;

import dev.guard.spring.internal.SetupMistakes;
import java.util.Arrays;
import java.util.stream.Stream;
import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * Runs for each expression that reads {@code ip}. It finds the set-ups in which a client could write its own address
 * into a forwarding header, and so get a new bucket for each call.
 */
final class ForwardingCheck implements Runnable {
    private static final String STRATEGY = "server.forward-headers-strategy";
    private static final String PROXIES = "guard.rate-limit.trusted-proxies";
    private static final String FORGED = ", a client can choose its own ip, and an expression reads ip.";
    private static final String SERVER_FACTORY = "org.springframework.boot.web.server.WebServerFactory";

    private final ApplicationContext context;
    private final boolean trustsProxies;
    private final Binder binder;
    private final SetupMistakes mistakes;

    ForwardingCheck(ApplicationContext context, boolean trustsProxies) {
        this.context = context;
        this.trustsProxies = trustsProxies;
        this.binder = Binder.get(context.getEnvironment());
        this.mistakes = SetupMistakes.of(context);
    }

    @Override
    public void run() {
        CloudPlatform cloud = CloudPlatform.getActive(context.getEnvironment());
        boolean byFramework = setting(STRATEGY).equalsIgnoreCase("framework");
        boolean byServer = setting(STRATEGY).isEmpty()
                ? cloud != null && cloud.isUsingForwardHeaders()
                : setting(STRATEGY).equalsIgnoreCase("native");
        String withNative = "With " + STRATEGY + "=native, the default on a cloud platform, on ";
        String listProxies = "List your proxies in " + PROXIES + ".";
        // WebFlux looks its dispatcher up by this name.
        boolean webFlux = context.containsBean("webHandler");

        if (byFramework && webFlux) {
            mistakes.add(
                    "With " + STRATEGY + "=framework, WebFlux believes X-Forwarded-For from anyone and then removes it,"
                            + " so Guard cannot find the ip that an expression reads.",
                    "Set " + STRATEGY + " to native or none. " + listProxies);
        } else if (byServer && (runsOn("Jetty") || runsOn("Undertow"))) {
            // These replace the connection's own address, so Guard cannot tell whether a proxy sent the header.
            mistakes.add(
                    withNative + "Jetty or Undertow" + FORGED,
                    "Set " + STRATEGY + " to none, or on Spring MVC to framework. " + listProxies);
        } else if (trustsProxies) {
            return;
        } else if (byFramework) {
            mistakes.add("With " + STRATEGY + "=framework" + FORGED, listProxies);
        } else if (byServer && runsOn("Netty")) {
            // Tomcat has a list of proxies of its own, which is the private addresses by default.
            mistakes.add(withNative + "Netty" + FORGED, listProxies + " With no proxy, set " + STRATEGY + " to none.");
        } else if (webFlux && gatewayTrustsProxies()) {
            mistakes.add("With the gateway's trusted-proxies set" + FORGED, listProxies);
        }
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

    /** Spring Cloud Gateway then takes the first address in {@code X-Forwarded-For} as the remote address. */
    private boolean gatewayTrustsProxies() {
        return !setting("spring.cloud.gateway.server.webflux.trusted-proxies").isEmpty()
                || !setting("spring.cloud.gateway.trusted-proxies").isEmpty();
    }

    private String setting(String name) {
        return binder.bind(name, String.class).orElse("").strip();
    }
}
