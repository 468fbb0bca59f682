package dev.guard.spring.docs;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** The code, the metadata and docs/configuration.md say the same. */
class ConfigurationTest {
    private static final Pattern ROW = Pattern.compile("(?m)^\\| `([^`]+)` \\| `?([^|`]*)`? ?\\| \\S");
    private static final String PAGE = new Page(Page.ROOT.resolve("docs/configuration.md")).prose();

    static List<Property> properties() {
        return Property.all().stream()
                .filter(property -> property.name().startsWith("guard."))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("properties")
    void theMetadataHasADescriptionAndTheRealDefault(Property property) {
        Object settings =
                new Binder(List.of()).bindOrCreate("none", ClassUtils.resolveClassName(property.owner(), null));
        Object real = new DirectFieldAccessor(settings).getPropertyValue(property.field());

        assertThat(property.description()).endsWith(".").doesNotContain("{@");
        if (ObjectUtils.isEmpty(real)) {
            assertThat(property.defaultValue()).isEmpty();
        } else {
            Class<?> type = real instanceof List ? List.class : real.getClass();
            Object stated = ApplicationConversionService.getSharedInstance().convert(property.defaultValue(), type);
            assertThat(stated).as("the default of %s", property).isEqualTo(real);
        }
    }

    @Test
    void thePageHasEveryPropertyWithItsDefaultAndNoOther() {
        assertThat(rows("(guard|management)\\..*"))
                .containsExactlyInAnyOrderEntriesOf(
                        Property.all().stream().collect(toMap(Property::name, Property::defaultValue)));
    }

    @Test
    void thePageHasEverySettingOfALimit() {
        assertThat(rows("[a-z-]+").keySet()).containsExactlyInAnyOrderElementsOf(limitSettings());
    }

    /** The metadata stops at a map. */
    static List<String> limitSettings() {
        return Arrays.stream(ClassUtils.resolveClassName("dev.guard.spring.ratelimit.internal.LimitSettings", null)
                        .getDeclaredFields())
                .filter(field -> !field.isSynthetic())
                .map(field -> DataObjectPropertyName.toDashedForm(field.getName()))
                .toList();
    }

    private static Map<String, String> rows(String names) {
        return ROW.matcher(PAGE)
                .results()
                .filter(row -> row.group(1).matches(names))
                .collect(toMap(row -> row.group(1), row -> row.group(2).strip()));
    }
}
