package dev.guard.spring.actuate.internal;

import dev.guard.spring.testing.WebApp;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.health.HealthEndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.metrics.MetricsAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.metrics.export.simple.SimpleMetricsExportAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementContextAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.servlet.ServletManagementContextAutoConfiguration;

/** Applications with Boot's actuator. */
public final class Actuator {
    public static final String SECRET = "guard.auth.secret=0123456789abcdef0123456789abcdef-actuator";

    private Actuator() {}

    public static WebApp app(Class<?>... beans) {
        return WebApp.of(beans)
                .withAutoConfiguration(
                        EndpointAutoConfiguration.class,
                        WebEndpointAutoConfiguration.class,
                        HealthEndpointAutoConfiguration.class,
                        ManagementContextAutoConfiguration.class,
                        ServletManagementContextAutoConfiguration.class,
                        MetricsAutoConfiguration.class,
                        SimpleMetricsExportAutoConfiguration.class)
                .with("management.endpoints.web.exposure.include=health,guard")
                .with("management.endpoint.health.show-details=always");
    }
}
