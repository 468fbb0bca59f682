package dev.guard.spring.actuate.internal.config;

import org.springframework.boot.context.properties.ConfigurationProperties;

/** The actuator endpoint's settings. */
@ConfigurationProperties("guard.actuator")
final class GuardActuatorProperties {
    /** The role that may kick, reset, restock, pause and resume through the endpoint. Empty turns those writes off. */
    private String writeRole = "";

    public String getWriteRole() {
        return writeRole;
    }

    public void setWriteRole(String writeRole) {
        this.writeRole = writeRole.strip();
    }
}
