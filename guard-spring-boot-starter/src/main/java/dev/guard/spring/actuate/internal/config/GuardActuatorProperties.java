package dev.guard.spring.actuate.internal.config;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The actuator endpoint's settings.
 *
 * @param writeRole The role that may kick, reset, restock, pause and resume through the endpoint. Empty turns those
 *     writes off.
 */
@ConfigurationProperties("guard.actuator")
record GuardActuatorProperties(@DefaultValue("") String writeRole) {
    GuardActuatorProperties {
        writeRole = writeRole.strip();
    }
}
