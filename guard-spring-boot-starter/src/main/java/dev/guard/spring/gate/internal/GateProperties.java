package dev.guard.spring.gate.internal;

import dev.guard.GuardException;
import dev.guard.gate.internal.GateDefaults;
import dev.guard.spring.internal.SetupException;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** What applies to all of an application's gates. */
@ConfigurationProperties("guard.gate")
class GateProperties {
    private static final int MAX_GROUP_LENGTH = 64;

    /** How long a member waits between permits at one gate, from 0s to 366d. */
    private Duration cooldown = Duration.ofSeconds(5);

    /** How long a permit holds its tokens before they are on sale again, from 1ms to 366d. */
    private Duration holdTtl = Duration.ofSeconds(30);

    /** Keeps this application's reservations apart from another's on the same tables. By default, spring.application.name. */
    private @Nullable String reservationGroup;

    public @Nullable String getReservationGroup() {
        return reservationGroup;
    }

    public void setReservationGroup(@Nullable String reservationGroup) {
        this.reservationGroup = reservationGroup;
    }

    public Duration getCooldown() {
        return cooldown;
    }

    public void setCooldown(Duration cooldown) {
        this.cooldown = cooldown;
    }

    public Duration getHoldTtl() {
        return holdTtl;
    }

    public void setHoldTtl(Duration holdTtl) {
        this.holdTtl = holdTtl;
    }

    String reservationGroup(Environment environment) {
        String group = Stream.of(reservationGroup, environment.getProperty("spring.application.name"))
                .filter(StringUtils::hasText)
                .findFirst()
                .orElse("application")
                .strip()
                .toLowerCase(Locale.ROOT);
        if (group.length() > MAX_GROUP_LENGTH) {
            throw new SetupException(
                    "The group of this application's reservations, " + group + ", is too long.",
                    "Set guard.gate.reservation-group to a name of up to " + MAX_GROUP_LENGTH + " characters.");
        }
        return group;
    }

    GateDefaults defaults() {
        try {
            return new GateDefaults(cooldown, holdTtl);
        } catch (GuardException e) {
            throw new SetupException(
                    "In guard.gate, " + e.detail().orElseThrow() + ".",
                    "Correct guard.gate.cooldown or guard.gate.hold-ttl, as in 5s.");
        }
    }
}
