package dev.guard.spring.internal.startup;

import dev.guard.spring.internal.Spelling;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;

/** The names that Boot's binder asks for when it binds Guard's properties. No value is read. */
final class PropertyNames implements BindHandler {
    private static final ClassLoader LOADER = PropertyNames.class.getClassLoader();

    /** Each feature lists its classes in {@code META-INF/spring}, in the file that is named after this class. */
    static final List<Class<?>> CLASSES = ImportCandidates.load(PropertyNames.class, LOADER).getCandidates().stream()
            .<Class<?>>map(name -> ClassUtils.resolveClassName(name, LOADER))
            .toList();

    /** Stands for any key of a map, such as a limit's name. */
    private static final String ANY_KEY = "[*]";

    private final Set<ConfigurationPropertyName> properties = new LinkedHashSet<>();
    private final Set<ConfigurationPropertyName> groups = new LinkedHashSet<>();

    /** @param sources they supply the keys of maps */
    PropertyNames(Iterable<ConfigurationPropertySource> sources) {
        // A source that cannot list its names makes the binder enter every group.
        List<ConfigurationPropertySource> all = new ArrayList<>(List.of(name -> null));
        sources.forEach(all::add);
        Binder binder = new Binder(all);
        for (Class<?> type : CLASSES) {
            String prefix = MergedAnnotations.from(type)
                    .get(ConfigurationProperties.class)
                    .getString("prefix");
            binder.bind(prefix, Bindable.of(type), this);
        }
    }

    /** Whether a file could set this name, whichever keys the application's own maps have. */
    static boolean wouldBind(String name) {
        return new PropertyNames(List.of(new MapConfigurationPropertySource(Map.of(name, "")))).has(name);
    }

    @Override
    public <T> @Nullable Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        Class<?> type = target.getType().toClass();
        if (type == Map.class) {
            context.getBinder()
                    .bind(name.append(ANY_KEY), Bindable.of(target.getType().getGeneric(1)), this);
        } else if (type == List.class && isGroup(target.getType().getGeneric(0).toClass())) {
            // The first entry stands for all of them.
            context.getBinder()
                    .bind(name.append("[0]"), Bindable.of(target.getType().getGeneric(0)), this);
            groups.add(name);
            return null;
        } else if (!isGroup(type)) {
            properties.add(name);
            return null;
        }
        groups.add(name);
        return target;
    }

    private static boolean isGroup(Class<?> type) {
        return !type.isEnum() && type.getName().startsWith("dev.guard.");
    }

    /** A value that was given to a group. */
    @Override
    public @Nullable Object onFailure(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error) {
        return null;
    }

    /** Whether Boot binds this name from a file or a system property. It allows any letter case, and an index. */
    boolean has(String name) {
        String property = name.replaceFirst("(\\[\\d+]|\\.\\d+)$", "");
        return properties.contains(parse(property))
                || properties.contains(parse(property.replaceFirst("(\\[\\d+]|\\.\\d+)\\.", "[0].")));
    }

    /** Boot reads a variable with all the dashes dropped, or with all of them turned into underscores. */
    boolean hasVariable(String variable) {
        String name = variable.replaceFirst("_\\d+_?$", "");
        return properties.stream()
                .flatMap(known ->
                        Stream.of(variableFor(known), join(known, Form.ORIGINAL).replace('-', '_')))
                .anyMatch(known ->
                        known.equalsIgnoreCase(name) || known.equalsIgnoreCase(name.replaceFirst("_\\d+_", "_0_")));
    }

    boolean hasGroup(String name) {
        return groups.contains(parse(name));
    }

    /** How many of this name's first elements are a group of Guard's: 1 in guard.mine, and 2 in guard.auth.mine. */
    int knownDepth(String name) {
        return groups.stream()
                .filter(group -> group.isAncestorOf(parse(name)))
                .mapToInt(ConfigurationPropertyName::getNumberOfElements)
                .max()
                .orElse(0);
    }

    /** The property that is spelt most like this name or variable. Any of its words may be the key of a map. */
    ConfigurationPropertyName nearest(String unknown) {
        List<String> words = List.of(unknown.toLowerCase(Locale.ROOT).split(unknown.contains(".") ? "\\." : "_", -1));
        List<ConfigurationPropertyName> candidates = properties.stream()
                .flatMap(known -> known.toString().contains(ANY_KEY)
                        ? words.stream().map(word -> parse(known.toString().replace(ANY_KEY, "." + word)))
                        : Stream.of(known))
                .toList();
        return Collections.min(
                candidates,
                Comparator.comparing((ConfigurationPropertyName known) -> !isAtAnotherLevel(unknown, known))
                        .thenComparingInt(known -> slips(unknown, known)));
    }

    static int slips(String unknown, ConfigurationPropertyName known) {
        return Spelling.distance(Spelling.flat(unknown), Spelling.flat(known.toString()));
    }

    /** As {@code guard.token-ttl} and {@code guard.auth.redis.timeout} are. */
    static boolean isAtAnotherLevel(String unknown, ConfigurationPropertyName known) {
        String flat = Spelling.flat(unknown);
        return flat.equals("guard" + Spelling.flat(known.subName(2).toString()))
                || (known.getNumberOfElements() > 2
                        && flat.endsWith(Spelling.flat(known.subName(1).toString())));
    }

    static String variableFor(ConfigurationPropertyName name) {
        return join(name, Form.UNIFORM).toUpperCase(Locale.ROOT);
    }

    private static String join(ConfigurationPropertyName name, Form form) {
        return IntStream.range(0, name.getNumberOfElements())
                .mapToObj(index -> name.getElement(index, form))
                .collect(Collectors.joining("_"));
    }

    static ConfigurationPropertyName parse(String name) {
        return ConfigurationPropertyName.adapt(name, '.');
    }
}
