package dev.guard.spring.internal.startup;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** The names of Guard's properties, read from the fields of the classes that bind them. */
final class KnownProperties {
    private static final String PACKAGE = "dev.guard.spring.";

    /** By name, since most are private to their feature. {@code PropertyNamesCheckTest} fails if one is missing. */
    private static final List<String> CLASSES = List.of(
            "actuate.internal.GuardActuatorProperties",
            "gate.internal.GateProperties",
            "gate.internal.JdbcProperties",
            "internal.expression.ExpressionProperties",
            "ratelimit.internal.RateLimitProperties",
            "redis.internal.GuardStoreProperties",
            "session.internal.GuardAuthProperties");

    /** Stands for a key of a map, such as a limit's name. */
    private static final String ANY = "*";

    private static final int MAX_SLIPS = 2;

    private final List<String> templates = new ArrayList<>();

    /** The templates with each map key that Boot finds in the environment. */
    private final SingletonSupplier<List<String>> bound;

    KnownProperties(Environment environment) {
        for (String name : CLASSES) {
            Class<?> type =
                    ClassUtils.resolveClassName(PACKAGE + name, getClass().getClassLoader());
            addFields(
                    Objects.requireNonNull(AnnotationUtils.findAnnotation(type, ConfigurationProperties.class))
                            .prefix(),
                    type);
        }
        bound = SingletonSupplier.of(() -> withKeysFrom(environment));
    }

    private List<String> withKeysFrom(Environment environment) {
        List<String> names = new ArrayList<>();
        Map<String, Set<String>> keys = new HashMap<>();
        for (String template : templates) {
            int any = template.indexOf("." + ANY);
            if (any < 0) {
                names.add(template);
            } else {
                keys.computeIfAbsent(template.substring(0, any), map -> keysOf(map, environment))
                        .forEach(key -> names.add(template.replace(ANY, key)));
            }
        }
        return names;
    }

    private void addFields(String prefix, Class<?> type) {
        if (type.getSuperclass() != Object.class && type.getSuperclass() != null) {
            addFields(prefix, type.getSuperclass());
        }
        for (Field field : type.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) || field.isSynthetic()) {
                continue;
            }
            String name = prefix + "." + DataObjectPropertyName.toDashedForm(field.getName());
            ResolvableType declared = ResolvableType.forField(field);
            boolean isMap = field.getType() == Map.class;
            Class<?> value = (isMap ? declared.getGeneric(1) : declared).toClass();
            if (value.getName().startsWith("dev.guard.") && !value.isEnum()) {
                addFields(isMap ? name + "." + ANY : name, value);
            } else {
                templates.add(isMap ? name + "." + ANY : name);
            }
        }
    }

    private static Set<String> keysOf(String map, Environment environment) {
        ConfigurationPropertyName root = ConfigurationPropertyName.of(map);
        Set<String> keys = new LinkedHashSet<>();
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource names) {
                names.stream().filter(root::isAncestorOf).forEach(name -> {
                    int at = root.getNumberOfElements();
                    String key = name.getElement(at, Form.ORIGINAL);
                    keys.add(key.matches("[\\w-]+") ? key : "[" + key + "]");
                });
            }
        }
        return keys;
    }

    boolean isBoundBy(Class<?> type) {
        return CLASSES.stream().anyMatch(name -> type.getName().equals(PACKAGE + name));
    }

    /** Whether Boot binds this name from a file or a system property. It allows any letter case, and an index. */
    boolean has(String name) {
        List<String> elements = elementsOf(name.replaceFirst("(\\[\\d+]|\\.\\d+)$", ""));
        return templates.stream().anyMatch(template -> fits(template, elements, true));
    }

    /** Whether Guard has properties below this name. */
    boolean hasGroup(String name) {
        List<String> elements = elementsOf(name);
        return templates.stream().anyMatch(template -> fits(template, elements, false));
    }

    private static boolean fits(String template, List<String> elements, boolean whole) {
        String[] parts = template.split("\\.", -1);
        return (whole ? parts.length == elements.size() : parts.length > elements.size())
                && IntStream.range(0, elements.size())
                        .allMatch(i ->
                                parts[i].equals(ANY) || Spelling.flat(parts[i]).equals(Spelling.flat(elements.get(i))));
    }

    static List<String> elementsOf(String name) {
        ConfigurationPropertyName parsed = ConfigurationPropertyName.adapt(name, '.');
        return IntStream.range(0, parsed.getNumberOfElements())
                .mapToObj(i -> parsed.getElement(i, Form.ORIGINAL))
                .toList();
    }

    /**
     * Whether Boot binds this environment variable. It reads one with all the dashes dropped, or with all of them turned
     * into underscores. The second form cannot add a key to a map.
     */
    boolean hasVariable(String variable) {
        String name = variable.replaceFirst("_\\d+_?$", "");
        return bound.obtain().stream()
                .anyMatch(known -> variableFor(known).equalsIgnoreCase(name)
                        || known.replaceAll("[.-]", "_").equalsIgnoreCase(name));
    }

    static String variableFor(String name) {
        return elementsOf(name).stream()
                .map(element -> Spelling.flat(element).toUpperCase(Locale.ROOT))
                .collect(Collectors.joining("_"));
    }

    /** @param close whether a slip or two, or a wrong level, explains the difference */
    record Nearest(String name, boolean close) {}

    Nearest nearest(String unknown) {
        String name = unknown.replaceFirst("(\\[\\d+]|_\\d+_?)$", "");
        String flat = Spelling.flat(name);
        List<String> candidates = new ArrayList<>(bound.obtain());
        List<String> words = name.contains(".")
                ? elementsOf(name)
                : List.of(name.toLowerCase(Locale.ROOT).split("_", -1));
        for (String template : templates) {
            if (template.contains(ANY)) {
                words.stream()
                        .skip(1)
                        .limit(Math.max(0, words.size() - 2))
                        .forEach(word -> candidates.add(template.replace(ANY, word)));
            }
        }
        String best = Collections.min(
                candidates,
                Comparator.comparingInt((String known) -> Math.min(
                                Spelling.distance(flat, Spelling.flat(known)),
                                isAtAnotherLevel(flat, known) ? MAX_SLIPS : Integer.MAX_VALUE))
                        .thenComparingInt(known -> Spelling.distance(flat, Spelling.flat(known))));
        // Two slips turn a short word into any other.
        int slips = flat.length() > "guard".length() + 6 ? MAX_SLIPS : 1;
        return new Nearest(best, isAtAnotherLevel(flat, best) || Spelling.distance(flat, Spelling.flat(best)) <= slips);
    }

    /** As {@code guard.token-ttl} and {@code guard.auth.redis.timeout} are. */
    private static boolean isAtAnotherLevel(String flat, String known) {
        List<String> elements = elementsOf(known);
        return IntStream.range(1, elements.size()).anyMatch(from -> {
            String tail = Spelling.flat(String.join("", elements.subList(from, elements.size())));
            return from == 1 ? flat.endsWith(tail) : flat.equals("guard" + tail);
        });
    }
}
