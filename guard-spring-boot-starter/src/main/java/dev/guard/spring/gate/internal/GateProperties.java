package dev.guard.spring.gate.internal;

import dev.guard.GuardException;
import dev.guard.gate.internal.GateDefaults;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * What applies to all of an application's gates.
 *
 * @param cooldown How long a member waits between permits at one gate, from 0s to 366d.
 * @param holdTtl How long a permit holds its tokens before they are on sale again, from 1ms to 366d.
 * @param reservationGroup Keeps this application's reservations apart from another's on the same tables. By default,
 *     spring.application.name.
 */
@ConfigurationProperties("guard.gate")
record GateProperties(
        @DefaultValue("5s") Duration cooldown,
        @DefaultValue("30s") Duration holdTtl,
        @Nullable String reservationGroup) {
    private static final int MAX_GROUP_LENGTH = 64;

    String groupIn(Environment environment) {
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

    /** After a mistake it has values that work, so that the database's own mistakes are found too. */
    GateDefaults defaults(SetupMistakes mistakes) {
        try {
            return new GateDefaults(cooldown, holdTtl);
        } catch (GuardException e) {
            mistakes.add(
                    "In guard.gate, " + e.detail().orElseThrow() + ".",
                    "Correct guard.gate.cooldown or guard.gate.hold-ttl, as in 5s.");
            return new GateDefaults(Duration.ZERO, Duration.ofSeconds(1));
        }
    }
}
