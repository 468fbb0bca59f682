package dev.guard.spring.ratelimit.internal;

import java.beans.PropertyDescriptor;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.BindParam;

/**
 * Picks the fields of a request that a form's class takes. The rest, such as a CSRF token or a number that defeats a cache,
 * may differ between two submits of one form.
 *
 * <p>Spring does not tell what it has bound, so this goes by the names. It allows for what a binder does to them: a prefix
 * as in {@code user.name}, a marker as in {@code _active}, another letter case, or a dash.
 */
final class FormFields {

    private static final Pattern STEPS = Pattern.compile("[.\\[\\]]");
    private static final Pattern MARKS = Pattern.compile("[_!-]");

    private static final ClassValue<Set<String>> PROPERTIES = new ClassValue<>() {
        @Override
        protected Set<String> computeValue(Class<?> form) {
            return propertiesOf(form);
        }
    };

    private FormFields() {}

    /** @param attribute the form's own name. Spring converts a field of that name to the whole object, as an id to its row */
    static Map<String, Object> boundTo(
            Class<?> form, String attribute, Map<String, List<Object>> fields, Map<String, String> headers) {
        // With these, the declaration does not say what the object takes.
        if (form == Object.class || Modifier.isAbstract(form.getModifiers()) || Iterable.class.isAssignableFrom(form)) {
            return new HashMap<>(fields);
        }
        Set<String> properties = PROPERTIES.get(form);
        Set<String> unfilled = new HashSet<>(properties);
        Map<String, Object> bound = new HashMap<>();
        bound.put(attribute, fields.getOrDefault(attribute, List.of()));
        fields.forEach((name, values) -> STEPS.splitAsStream(name)
                .map(FormFields::plain)
                .filter(properties::contains)
                .forEach(property -> {
                    bound.put(name, values);
                    unfilled.remove(property);
                }));
        // Spring fills a property that has no field from the header of its name.
        headers.forEach((name, value) -> {
            if (unfilled.contains(plain(name))) {
                bound.put(plain(name), value);
            }
        });
        return bound;
    }

    private static Set<String> propertiesOf(Class<?> form) {
        Set<String> names = new HashSet<>();
        for (PropertyDescriptor property : BeanUtils.getPropertyDescriptors(form)) {
            if (property.getWriteMethod() != null || !BeanUtils.isSimpleValueType(typeOf(property))) {
                names.add(plain(property.getName()));
            }
        }
        ReflectionUtils.doWithFields(
                form, field -> add(names, field, field.getName()), field -> !Modifier.isStatic(field.getModifiers()));
        for (Constructor<?> constructor : form.getDeclaredConstructors()) {
            for (Parameter parameter : constructor.getParameters()) {
                add(names, parameter, parameter.getName());
            }
        }
        return Set.copyOf(names);
    }

    private static Class<?> typeOf(PropertyDescriptor property) {
        return property.getPropertyType() == null ? Object.class : property.getPropertyType();
    }

    private static void add(Set<String> names, AnnotatedElement member, String name) {
        BindParam renamed = member.getAnnotation(BindParam.class);
        STEPS.splitAsStream(renamed == null || renamed.value().isEmpty() ? name : renamed.value())
                .map(FormFields::plain)
                .forEach(names::add);
    }

    private static String plain(String name) {
        return MARKS.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }
}
