package dev.guard.spring.internal.startup;

import dev.guard.spring.internal.Spelling;
import dev.guard.spring.internal.aop.AnnotationScanner;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The names that the application reads itself: in a placeholder, or through its own properties class. */
final class OwnProperties {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^:${}]+)");

    private final Set<String> inPlaceholders = new HashSet<>();

    private final Set<String> prefixes = new HashSet<>();

    OwnProperties(
            List<EnumerablePropertySource<?>> sources, ConfigurableListableBeanFactory beans, PropertyNames known) {
        for (EnumerablePropertySource<?> source : sources) {
            for (String name : source.getPropertyNames()) {
                addPlaceholders(textOf(source, name));
            }
        }
        AnnotationScanner.definedClasses(beans).forEach(this::addPlaceholdersOf);
        for (String bean : beans.getBeanDefinitionNames()) {
            Class<?> type = beans.getBeanDefinition(bean).isAbstract() ? null : beans.getType(bean, false);
            ConfigurationProperties bound =
                    type == null ? null : beans.findAnnotationOnBean(bean, ConfigurationProperties.class, false);
            if (type != null && bound != null) {
                addBound(bound.prefix(), type, known);
            }
        }
    }

    /** <code>${guard.secret}</code> reads the variable {@code GUARD_SECRET}, but the opposite is not so. */
    boolean has(String name) {
        String flat = Spelling.flat(name.replaceFirst("\\[\\d+].*", ""));
        return prefixes.stream().anyMatch(flat::startsWith)
                || inPlaceholders.stream()
                        .filter(used -> used.contains(".") || !name.contains("."))
                        .anyMatch(used -> Spelling.flat(used).equals(flat));
    }

    /** A source may be unable to give a value that the application never reads, such as one that it cannot decrypt. */
    private static String textOf(EnumerablePropertySource<?> source, String name) {
        try {
            return String.valueOf(source.getProperty(name));
        } catch (RuntimeException unreadable) {
            return "";
        }
    }

    private void addPlaceholders(String text) {
        PLACEHOLDER.matcher(text).results().forEach(found -> inPlaceholders.add(found.group(1)));
    }

    /** In {@code @Value}, and in any other annotation, such as {@code @Scheduled} or Guard's own. */
    private void addPlaceholdersOf(Class<?> type) {
        List<AnnotatedElement> elements = new ArrayList<>();
        try {
            Set<Class<?>> levels = new HashSet<>(ClassUtils.getAllInterfacesForClassAsSet(type));
            Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                    .forEach(levels::add);
            for (Class<?> level : levels) {
                elements.add(level);
                elements.addAll(List.of(level.getDeclaredFields()));
                Stream.<Executable>concat(
                                Arrays.stream(level.getDeclaredConstructors()),
                                Arrays.stream(level.getDeclaredMethods()))
                        .forEach(executable -> {
                            elements.add(executable);
                            elements.addAll(List.of(executable.getParameters()));
                        });
            }
        } catch (LinkageError signatureNamesAMissingClass) {
            // Libraries do that for optional dependencies. What was found until then still counts.
        }
        for (AnnotatedElement element : elements) {
            for (Annotation annotation : element.getDeclaredAnnotations()) {
                addPlaceholders(annotation.toString());
            }
        }
    }

    /** Where a class shares its prefix with Guard, only its own fields and what lies below them count. */
    private void addBound(String prefix, Class<?> type, PropertyNames known) {
        if (!known.hasGroup(prefix)) {
            prefixes.add(Spelling.flat(prefix));
        } else if (!PropertyNames.CLASSES.contains(type)) {
            ReflectionUtils.doWithFields(type, field -> prefixes.add(Spelling.flat(prefix + field.getName())));
        }
    }
}
