package dev.guard.spring.ratelimit.internal;

import java.util.List;
import java.util.Locale;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings of {@code @RejectDuplicates}.
 *
 * @param headers Request headers that tell two calls apart, as their arguments do. A method with a key ignores them.
 */
@ConfigurationProperties("guard.duplicates")
public record DuplicateProperties(
        @DefaultValue({"tenant-id", "x-tenant-id"}) List<String> headers) {

    public DuplicateProperties {
        headers = headers.stream()
                .map(name -> name.strip().toLowerCase(Locale.ROOT))
                .filter(name -> !name.isEmpty())
                .toList();
    }
}
