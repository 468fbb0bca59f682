package dev.guard.spring.internal.startup;

import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.startup.KnownProperties.Nearest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Warns of a property that was meant for Guard and that nothing reads. It runs before any bean exists, since a misspelt
 * name is often the cause of a later failure. It never shows a value.
 */
final class PropertyNamesCheck implements BeanFactoryPostProcessor, Ordered {
    /** Kubernetes sets these for every service, and a service may be named guard or guard-redis. */
    private static final Pattern SERVICE_LINK = Pattern.compile(".*_(SERVICE_(HOST|PORT.*)|PORT_\\d+_[A-Z]+.*)");

    /** @param mistake what names that share a cause have in common, such as {@code guard.limits} */
    private record Finding(String name, String mistake, String origin, String action) {}

    private final ConfigurableEnvironment environment;
    private final KnownProperties known;
    private final SetupMistakes mistakes;

    PropertyNamesCheck(ConfigurableEnvironment environment, SetupMistakes mistakes) {
        this.mistakes = mistakes;
        this.environment = environment;
        this.known = new KnownProperties(environment);
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        BestEffort.check("property names", () -> check(beans));
    }

    private void check(ConfigurableListableBeanFactory beans) {
        List<EnumerablePropertySource<?>> sources = environment.getPropertySources().stream()
                .filter(EnumerablePropertySource.class::isInstance)
                .<EnumerablePropertySource<?>>map(EnumerablePropertySource.class::cast)
                .toList();
        List<Finding> findings = new ArrayList<>();
        for (EnumerablePropertySource<?> source : sources) {
            Arrays.stream(source.getPropertyNames())
                    .forEach(name -> inspect(name, source).ifPresent(findings::add));
        }
        if (findings.isEmpty()) {
            return;
        }
        OwnProperties own = new OwnProperties(sources, beans, known);
        findings.stream()
                .filter(finding -> !own.has(finding.name()))
                .collect(Collectors.groupingBy(Finding::mistake, LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(this::warn);
    }

    private void warn(List<Finding> alike) {
        Finding first = alike.get(0);
        long others = alike.stream().map(Finding::name).distinct().count() - 1;
        mistakes.add(
                first.name() + " (" + first.origin() + ") is not a property of Guard, so it has no effect"
                        + (others == 0 ? "." : ". Nor have " + others + " more under " + first.mistake() + "."),
                first.action());
    }

    private Optional<Finding> inspect(String name, EnumerablePropertySource<?> source) {
        if (source instanceof SystemEnvironmentPropertySource && !name.contains(".")) {
            return inspectVariable(name, source);
        }
        if (!Spelling.flat(name).startsWith("guard")) {
            return inspectOutsider(name, source);
        }
        boolean emptyGroup =
                known.hasGroup(name) && String.valueOf(source.getProperty(name)).isBlank();
        if (known.has(name) || emptyGroup) {
            return Optional.empty();
        }
        List<String> elements = KnownProperties.elementsOf(name);
        Nearest nearest = known.nearest(name);
        // Test runners and agents share the system properties, and may have a guard of their own.
        boolean shared = source instanceof SystemEnvironmentPropertySource
                || source.getName().equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);
        boolean ours = known.hasGroup(String.join(".", elements.subList(0, Math.min(elements.size(), shared ? 2 : 1))));
        if (!ours && !nearest.close()) {
            return Optional.empty();
        }
        return Optional.of(
                new Finding(name, firstUnknownLevel(elements), originOf(name, source), cure(name, nearest.name())));
    }

    private String cure(String name, String nearest) {
        if (name.startsWith("guard.refusal.")) {
            return "Move it to messages.properties: it is a message code.";
        } else if (known.hasGroup(name)) {
            return "It takes no value. Indent its settings below it, each with a space after its colon.";
        }
        return "The nearest is " + nearest + ". Correct its spelling or its indentation, or remove it.";
    }

    private String firstUnknownLevel(List<String> elements) {
        int count = 1;
        while (count < elements.size() && known.hasGroup(String.join(".", elements.subList(0, count)))) {
            count++;
        }
        return String.join(".", elements.subList(0, count));
    }

    /** Other programs share the environment, so a variable counts only if it is close to a property, or in a group. */
    private Optional<Finding> inspectVariable(String name, EnumerablePropertySource<?> source) {
        List<String> words = List.of(name.toLowerCase(Locale.ROOT).split("[_-]", -1));
        if (words.size() < 2
                || Spelling.distance(words.get(0), "guard") > 1
                || known.hasVariable(name)
                || isSetByAContainer(name, source)) {
            return Optional.empty();
        }
        Nearest nearest = known.nearest(name);
        boolean inAGroup = words.size() > 2
                && (known.hasGroup(words.get(0) + "." + words.get(1))
                        || known.hasGroup(words.get(0) + "." + words.get(1) + words.get(2)));
        if (!inAGroup && !nearest.close()) {
            return Optional.empty();
        }
        return Optional.of(new Finding(
                name,
                name,
                "an environment variable",
                "The nearest is " + KnownProperties.variableFor(nearest.name()) + ", for " + nearest.name()
                        + ". Rename it, or remove it."));
    }

    /** An image's start script often turns {@code X_FILE} into {@code X}. */
    private static boolean isSetByAContainer(String name, PropertySource<?> source) {
        return SERVICE_LINK.matcher(name).matches()
                || String.valueOf(source.getProperty(name)).startsWith("tcp://")
                || (name.endsWith("_FILE") && source.containsProperty(name.replaceFirst("_FILE$", "")));
    }

    /** A name outside {@code guard} counts only if it is one of Guard's in all but its start. */
    private Optional<Finding> inspectOutsider(String name, EnumerablePropertySource<?> source) {
        int dot = name.indexOf('.');
        int nested = name.indexOf(".guard.");
        if (dot < 0 || name.startsWith("logging.")) {
            return Optional.empty();
        }
        String first = name.substring(0, dot);
        Stream<String> meant;
        if (nested > 0) {
            meant = Stream.of(name.substring(nested + 1));
        } else if (Spelling.distance(first, "guard") == 1) {
            meant = Stream.of("guard" + name.substring(dot));
        } else if (lostItsIndentation(first, name, source)) {
            meant = Stream.of("guard." + name, "guard.rate-limit." + name);
        } else {
            return Optional.empty();
        }
        String mistake = nested > 0 ? name.substring(0, nested) + ".guard" : first;
        return meant.filter(known::has)
                .findFirst()
                .map(nearest -> new Finding(name, mistake, originOf(name, source), cure(name, nearest)));
    }

    /** Names such as {@code auth.secret} and {@code redis.timeout} are often an application's own. */
    private static boolean lostItsIndentation(String first, String name, EnumerablePropertySource<?> source) {
        return source.containsProperty("guard")
                || ((first.equals("limits") || first.equals("rate-limit") || name.startsWith("auth.public-paths"))
                        && Arrays.stream(source.getPropertyNames()).anyMatch(other -> other.startsWith("guard.")));
    }

    private static String originOf(String name, PropertySource<?> source) {
        Origin origin = OriginLookup.getOrigin(source, name);
        return origin == null ? source.getName() : origin.toString();
    }
}
