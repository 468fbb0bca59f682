package dev.guard.spring.internal.startup;

import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.Spelling;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.ObjectUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Finds a name that is surely meant for Guard, and that nothing reads. Any other name may be the application's own, or
 * another program's. It runs before any bean exists, since a misspelt name often causes a later failure. It never shows
 * a value.
 */
final class PropertyNamesCheck implements BeanFactoryPostProcessor, Ordered {
    /** A name that is this deep in Guard's groups lies in a limit or an account. */
    private static final int MAP_ENTRY_DEPTH = 4;

    private final ConfigurableEnvironment environment;
    private final SetupMistakes mistakes;

    PropertyNamesCheck(ConfigurableEnvironment environment, SetupMistakes mistakes) {
        this.environment = environment;
        this.mistakes = mistakes;
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        PropertyNames known = new PropertyNames(ConfigurationPropertySources.get(environment));
        List<EnumerablePropertySource<?>> sources = environment.getPropertySources().stream()
                .filter(EnumerablePropertySource.class::isInstance)
                .<EnumerablePropertySource<?>>map(EnumerablePropertySource.class::cast)
                .toList();
        Supplier<OwnProperties> own = SingletonSupplier.of(() -> new OwnProperties(sources, beans, known));
        for (EnumerablePropertySource<?> source : sources) {
            List<String> emptyGroups = Arrays.stream(source.getPropertyNames())
                    .filter(name -> known.hasGroup(name) && ObjectUtils.isEmpty(source.getProperty(name)))
                    .toList();
            for (String entry : source.getPropertyNames()) {
                String name = entry.replaceFirst("(\\[\\d+]|_\\d+_?)$", "");
                String cure;
                if (known.has(entry) || emptyGroups.contains(entry)) {
                    continue;
                } else if (source instanceof SystemEnvironmentPropertySource && !name.contains(".")) {
                    cure = known.hasVariable(entry) ? null : cureOfVariable(name, known);
                } else if (Spelling.flat(name).startsWith("guard")) {
                    cure = cureOfProperty(name, known);
                } else {
                    cure = cureOfOutsider(name, emptyGroups, known);
                }
                if (cure != null && !own.get().has(name)) {
                    // One mistake for a whole list.
                    String first = entry.replaceFirst("\\[\\d+]$", "[0]");
                    Object origin = Objects.requireNonNullElse(OriginLookup.getOrigin(source, first), source.getName());
                    mistakes.add(name + " (" + origin + ") is not a property of Guard, so it has no effect.", cure);
                }
            }
        }
    }

    /** Null unless the name is in one of Guard's groups, or a slip or a wrong level explains it. */
    private static @Nullable String cureOfProperty(String name, PropertyNames known) {
        if (known.hasGroup(name)) {
            return "It takes no value. Indent its settings below it, each with a space after its colon.";
        }
        ConfigurationPropertyName nearest = known.nearest(name);
        int depth = known.knownDepth(name);
        // The first entry of a list stands for all of them among the known names.
        String entry =
                name.matches(".*\\[\\d+]\\..*") ? name.substring(name.indexOf('['), name.indexOf(']') + 1) : "[0]";
        return depth > 1 || isSlip(name, nearest) || (depth == 1 && PropertyNames.isAtAnotherLevel(name, nearest))
                ? correctTo(nearest.toString().replace("[0]", entry))
                : null;
    }

    /** Other programs share the environment: GUARD_HOME, or Kubernetes' GUARD_REDIS_PORT, is no mistake. */
    private static @Nullable String cureOfVariable(String name, PropertyNames known) {
        if (Spelling.distance(Spelling.flat(name.replaceFirst("_.*", "")), "guard") > 1) {
            return null;
        }
        ConfigurationPropertyName nearest = known.nearest(name);
        return isSlip(name, nearest) || known.knownDepth(name.replace('_', '.')) >= MAP_ENTRY_DEPTH
                ? "The nearest is " + PropertyNames.variableFor(nearest) + ", for " + nearest
                        + ". Rename it, or remove it."
                : null;
    }

    /** Null unless all but the start is one of Guard's names: gaurd, spring.guard, or a block that lost its indent. */
    private static @Nullable String cureOfOutsider(String name, List<String> emptyGroups, PropertyNames known) {
        String first = name.replaceFirst("\\..*", "");
        Stream<String> meant;
        if (name.startsWith("spring.guard.")) {
            meant = Stream.of(name.substring("spring.".length()));
        } else if (Spelling.distance(first, "guard") == 1) {
            meant = Stream.of("guard" + name.substring(first.length()));
        } else {
            meant = emptyGroups.stream()
                    .filter(group -> known.hasGroup(group + "." + first) || known.has(group + "." + name))
                    .map(group -> group + "." + name);
        }
        return meant.filter(PropertyNames::wouldBind)
                .findFirst()
                .map(PropertyNamesCheck::correctTo)
                .orElse(null);
    }

    /** Two slips turn a short word into any other. */
    private static boolean isSlip(String name, ConfigurationPropertyName nearest) {
        String last = nearest.getLastElement(ConfigurationPropertyName.Form.UNIFORM);
        return PropertyNames.slips(name, nearest) <= (last.length() > 6 ? 2 : 1);
    }

    private static String correctTo(String nearest) {
        return "The nearest is " + nearest + ". Correct its spelling or its indentation, or remove it.";
    }
}
