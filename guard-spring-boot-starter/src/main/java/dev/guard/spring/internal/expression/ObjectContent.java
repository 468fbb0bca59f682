package dev.guard.spring.internal.expression;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * What stands for an object in a key. That is its fields, except for three kinds of object. A stored JPA entity is its
 * id, so that a lazy proxy is not loaded and a change of stock is not a new key. An upload is its name and size. A proxy
 * of interfaces is what its getters return.
 */
final class ObjectContent {
    private static final Pattern GENERATED_SUBCLASS = Pattern.compile("\\$\\$|\\$HibernateProxy|\\$ByteBuddy\\$");
    private static final Pattern GETTER = Pattern.compile("(get|is)\\p{Lu}.*");
    private static final String UPLOAD = "org.springframework.web.multipart.MultipartFile";

    /**
     * The members are fields and getters, by name.
     *
     * @param ids empty unless the class is an entity
     * @param lazyInitializer the getter that a Hibernate proxy has
     * @param wasInitialized the method that a Hibernate collection has
     */
    private record Layout(
            String name,
            Map<String, AccessibleObject> members,
            Map<String, AccessibleObject> ids,
            @Nullable Method lazyInitializer,
            @Nullable Method wasInitialized) {}

    private static final ClassValue<Layout> LAYOUTS = new ClassValue<>() {
        @Override
        protected Layout computeValue(Class<?> type) {
            return layoutOf(type);
        }
    };

    private ObjectContent() {}

    /** The properties, sorted by name. */
    static Map<String, @Nullable Object> of(Object value) {
        Layout layout = LAYOUTS.get(value.getClass());
        Map<String, @Nullable Object> content = new TreeMap<>();
        if (layout.lazyInitializer() != null && layout.ids().size() == 1) {
            content.put(layout.ids().keySet().iterator().next(), askHibernate(value, "getIdentifier"));
            return content;
        }
        Object loaded = loaded(value);
        layout.ids().forEach((name, id) -> content.put(name, read(id, loaded)));
        if (content.isEmpty() || content.containsValue(null)) {
            layout.members().forEach((name, member) -> content.put(name, read(member, loaded)));
        }
        return content;
    }

    /** As {@link #of}, but an entity has all its fields, unless it is a proxy that is not loaded. */
    static Map<String, @Nullable Object> fieldsOf(Object value) {
        if (isNotLoaded(value)) {
            return of(value);
        }
        Object loaded = loaded(value);
        Map<String, @Nullable Object> content = new TreeMap<>();
        LAYOUTS.get(loaded.getClass()).members().forEach((name, member) -> content.put(name, read(member, loaded)));
        return content;
    }

    /** All that the object's {@code toString()} may have printed. It loads nothing that is lazy. */
    static Stream<?> reachableFrom(Object value) {
        Layout layout = LAYOUTS.get(value.getClass());
        if (isNotLoaded(value) || ValueKinds.isOpaque(value.getClass())) {
            return Stream.empty();
        }
        Object target = loaded(behindProxy(value));
        if (target != value) {
            return Stream.of(target);
        } else if (ValueKinds.isContainer(value)) {
            return ValueKinds.elementsOf(value);
        }
        return layout.members().values().stream()
                .filter(Field.class::isInstance)
                .map(field -> read(field, value));
    }

    static boolean isNotLoaded(Object value) {
        Layout layout = LAYOUTS.get(value.getClass());
        return (layout.lazyInitializer() != null && Boolean.TRUE.equals(askHibernate(value, "isUninitialized")))
                || (layout.wasInitialized() != null && Boolean.FALSE.equals(read(layout.wasInitialized(), value)));
    }

    /** The target of a Spring proxy, such as a request-scoped bean's. Any other value is itself. */
    static Object behindProxy(Object value) {
        if (!(value instanceof Advised proxy)) {
            return value;
        }
        try {
            Object target = proxy.getTargetSource().getTarget();
            if (target == null) {
                return value;
            }
            proxy.getTargetSource().releaseTarget(target);
            return behindProxy(target);
        } catch (Exception e) {
            throw new IllegalStateException("The target of a proxy in a key is not available", e);
        }
    }

    /** A name that is the same on every node, and for an object and its proxies. */
    static String nameOf(Class<?> type) {
        return LAYOUTS.get(type).name();
    }

    /** As {@link #nameOf}, but no two classes share it. */
    static String typeOf(Object value) {
        Class<?> type = isNotLoaded(value) ? value.getClass() : loaded(value).getClass();
        return Proxy.isProxyClass(type) ? nameOf(type) : ownClass(type).getName();
    }

    /** The declared types of the fields that {@link #fieldsOf} reads. */
    static Stream<ResolvableType> fieldTypesOf(Class<?> type) {
        return LAYOUTS.get(type).members().values().stream()
                .filter(Field.class::isInstance)
                .map(field -> ResolvableType.forField((Field) field));
    }

    static boolean isEmpty(Class<?> type) {
        return LAYOUTS.get(type).members().isEmpty() && !Advised.class.isAssignableFrom(type);
    }

    /** The class that the application wrote, where a library has made a subclass of it. */
    static Class<?> ownClass(Class<?> type) {
        Class<?> parent = type.getSuperclass();
        return parent != null
                        && parent != Object.class
                        && GENERATED_SUBCLASS.matcher(type.getName()).find()
                ? ownClass(parent)
                : type;
    }

    private static Layout layoutOf(Class<?> type) {
        for (Class<?> contract : ClassUtils.getAllInterfacesForClassAsSet(type)) {
            if (contract.getName().equals(UPLOAD)) {
                Map<String, AccessibleObject> members = Map.of(
                        "name", ClassUtils.getMethod(contract, "getOriginalFilename"),
                        "size", ClassUtils.getMethod(contract, "getSize"));
                return new Layout("MultipartFile", members, Map.of(), null, null);
            }
        }
        if (Proxy.isProxyClass(type) && type.getInterfaces().length > 0) {
            Class<?> contract = type.getInterfaces()[0];
            return new Layout(contract.getSimpleName(), gettersOf(contract), Map.of(), null, null);
        }
        String name = ownClass(type).getSimpleName();
        Map<String, AccessibleObject> members = new TreeMap<>();
        for (Class<?> level = ownClass(type); level != null; level = level.getSuperclass()) {
            // A proxy may have the class of a parent entity, and its target that of a child.
            name = hasAnnotation(level, "Entity") ? level.getSimpleName() : name;
            for (Field field : level.getDeclaredFields()) {
                if (isContent(field) && field.trySetAccessible()) {
                    boolean hidden = members.containsKey(field.getName());
                    members.put((hidden ? level.getSimpleName() + "." : "") + field.getName(), field);
                }
            }
        }
        return new Layout(
                name,
                members,
                idsOf(ownClass(type), members),
                ClassUtils.getMethodIfAvailable(type, "getHibernateLazyInitializer"),
                ClassUtils.getMethodIfAvailable(type, "wasInitialized"));
    }

    /** Compilers and agents name their own fields with a dollar sign. {@code val$} marks a captured variable. */
    private static boolean isContent(Field field) {
        return (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                && (!field.getName().contains("$") || field.getName().startsWith("val$"));
    }

    private static Map<String, AccessibleObject> gettersOf(Class<?> type) {
        Map<String, AccessibleObject> getters = new TreeMap<>();
        for (Method method : type.getMethods()) {
            if (method.getParameterCount() == 0
                    && !Modifier.isStatic(method.getModifiers())
                    && GETTER.matcher(method.getName()).matches()
                    && method.trySetAccessible()) {
                getters.put(method.getName(), method);
            }
        }
        return getters;
    }

    private static Map<String, AccessibleObject> idsOf(Class<?> type, Map<String, AccessibleObject> fields) {
        Map<String, AccessibleObject> ids = new TreeMap<>(fields);
        ids.putAll(gettersOf(type));
        ids.values().removeIf(member -> !hasAnnotation(member, "Id") && !hasAnnotation(member, "EmbeddedId"));
        return ids;
    }

    private static boolean hasAnnotation(AnnotatedElement element, String name) {
        return Arrays.stream(element.getDeclaredAnnotations())
                .anyMatch(annotation -> annotation.annotationType().getName().equals("jakarta.persistence." + name));
    }

    private static Object loaded(Object value) {
        return LAYOUTS.get(value.getClass()).lazyInitializer() == null
                ? value
                : Objects.requireNonNull(askHibernate(value, "getImplementation"));
    }

    /** By reflection, since Hibernate is no dependency. The methods are those of its {@code LazyInitializer}. */
    private static @Nullable Object askHibernate(Object proxy, String method) {
        Method getter = Objects.requireNonNull(LAYOUTS.get(proxy.getClass()).lazyInitializer());
        return read(ClassUtils.getMethod(getter.getReturnType(), method), Objects.requireNonNull(read(getter, proxy)));
    }

    private static @Nullable Object read(AccessibleObject member, Object target) {
        if (member instanceof Field field) {
            return ReflectionUtils.getField(field, target);
        }
        ReflectionUtils.makeAccessible((Method) member);
        return ReflectionUtils.invokeMethod((Method) member, target);
    }
}
