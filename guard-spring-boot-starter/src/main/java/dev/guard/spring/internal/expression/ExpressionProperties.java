package dev.guard.spring.internal.expression;

import dev.guard.spring.internal.SetupException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Locale;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings that key expressions read.
 *
 * @param zone The time zone of calendar quotas and of date(...) in a key, such as Asia/Shanghai. Empty is the JVM's.
 */
@ConfigurationProperties("guard")
record ExpressionProperties(@DefaultValue("") String zone) {
    ExpressionProperties {
        zone = zone.strip();
    }

    ZoneId zoneId() {
        if (zone.isEmpty()) {
            return ZoneId.systemDefault();
        }
        // ZoneId reads GMT+5, but wants two digits for the hour once minutes follow.
        String offset = zone.replace(" ", "").toUpperCase(Locale.ROOT).replaceFirst("(?<=[+-])(?=\\d:)", "0");
        try {
            return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                    .filter(zone::equalsIgnoreCase)
                    .findFirst()
                    .orElse(offset));
        } catch (DateTimeException e) {
            throw new SetupException(
                    "guard.zone is '" + zone + "', which is not a time zone.",
                    "Write a region such as Asia/Shanghai, or an offset such as GMT+8. YAML reads a bare +8:00 as a number.",
                    e);
        }
    }
}
