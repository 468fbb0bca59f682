package dev.guard.spring.internal.expression;

import dev.guard.session.GuardUser;
import dev.guard.spring.internal.Supertypes;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/** Sorts values by how a key can print them. */
final class ValueKinds {
    private static final List<Class<?>> SIMPLE_IN_THE_JDK = List.of(
            CharSequence.class,
            Number.class,
            Boolean.class,
            Character.class,
            UUID.class,
            TemporalAccessor.class,
            TemporalAmount.class,
            ZoneId.class,
            Class.class);
    private static final List<Class<?>> SIMPLE = List.of(Enum.class, Date.class, Calendar.class, GuardUser.class);

    private static final List<Class<?>> CONTAINERS =
            List.of(Collection.class, Map.class, Map.Entry.class, Optional.class, AtomicReference.class);

    /** Their fields describe the running program, and differ from call to call. A final dot means a package. */
    private static final List<String> MACHINERY = List.of(
            "java.io.InputStream",
            "java.io.OutputStream",
            "java.io.Reader",
            "java.io.Writer",
            "java.net.http.HttpClient",
            "java.nio.channels.Channel",
            "java.sql.Wrapper",
            "java.util.concurrent.Executor",
            "java.util.concurrent.Future",
            "jakarta.jms.Session",
            "jakarta.persistence.EntityManager",
            "jakarta.servlet.",
            "jakarta.websocket.Session",
            "com.rabbitmq.client.Channel",
            "io.netty.channel.",
            "org.apache.ibatis.session.SqlSession",
            "org.apache.kafka.clients.consumer.Consumer",
            "org.springframework.beans.factory.BeanFactory",
            "org.springframework.web.socket.WebSocketSession",
            "reactor.core.",
            "org.slf4j.",
            "org.springframework.http.server.",
            "org.springframework.web.context.request.",
            "org.springframework.web.server.",
            "kotlin.coroutines.");

    private record Kind(boolean simple, boolean ownText, boolean machinery, boolean opaque, boolean identityHash) {}

    private static final ClassValue<Kind> KINDS = new ClassValue<>() {
        @Override
        protected Kind computeValue(Class<?> type) {
            boolean simple = isAnyOf(SIMPLE, type) || (isInTheJdk(type) && isAnyOf(SIMPLE_IN_THE_JDK, type));
            // A Mono or a Flux prints only the name of its last operator, whatever it will give.
            boolean ownText = type.isArray()
                    || (overrides(type, "toString") && !type.getName().startsWith("reactor.core."));
            boolean container = type.isArray() || isAnyOf(CONTAINERS, type);
            boolean machinery = !simple
                    && !container
                    && Supertypes.of(type)
                            .map(Class::getName)
                            .anyMatch(name -> MACHINERY.stream()
                                    .anyMatch(each -> each.endsWith(".") ? name.startsWith(each) : name.equals(each)));
            boolean opaque = machinery || (!simple && !container && (isInTheJdk(type) || type.isHidden()));
            boolean identityHash = Enum.class.isAssignableFrom(type) || !overrides(type, "hashCode");
            return new Kind(simple, ownText, machinery, opaque, identityHash);
        }
    };

    private ValueKinds() {}

    /** Text, a number, a time and the like: it holds no other value, and prints no identity. */
    static boolean isSimple(Class<?> type) {
        return KINDS.get(type).simple();
    }

    /** False where {@code toString()} is that of {@code Object}, which prints an identity. */
    static boolean hasOwnText(Class<?> type) {
        return KINDS.get(type).ownText();
    }

    /** A stream, a lambda, a servlet request and the like: it has no content that a key could show. */
    static boolean isOpaque(Class<?> type) {
        return KINDS.get(type).opaque();
    }

    /** Whether all values of exactly this class would have one key. */
    static boolean hasNothingToPrint(Class<?> type) {
        return !hasOwnText(type) && !isAnyOf(CONTAINERS, type) && (isOpaque(type) || ObjectContent.isEmpty(type));
    }

    static boolean isMachinery(Class<?> type) {
        return KINDS.get(type).machinery();
    }

    /** Whether the hash code differs from one JVM to the next, whatever the content. */
    static boolean hasIdentityHash(Class<?> type) {
        return KINDS.get(type).identityHash();
    }

    static boolean isContainer(Object value) {
        return value.getClass().isArray() || isAnyOf(CONTAINERS, value.getClass());
    }

    /** A container's elements, which may be null. A map gives its keys and then its values. */
    static Stream<?> elementsOf(Object container) {
        if (container instanceof Collection<?> collection) {
            return collection.stream();
        } else if (container instanceof Map<?, ?> map) {
            return Stream.concat(map.keySet().stream(), map.values().stream());
        } else if (container instanceof Map.Entry<?, ?> entry) {
            return Stream.of(entry.getKey(), entry.getValue());
        } else if (container instanceof Optional<?> optional) {
            return optional.stream();
        } else if (container instanceof AtomicReference<?> reference) {
            return Stream.ofNullable(reference.get());
        }
        return IntStream.range(0, Array.getLength(container)).mapToObj(index -> Array.get(container, index));
    }

    /** Zero for anything but a collection or a map. */
    static int sizeOf(Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.size();
        }
        return value instanceof Collection<?> collection ? collection.size() : 0;
    }

    private static boolean overrides(Class<?> type, String method) {
        Class<?> own = type.isInterface() || type.isPrimitive() ? Object.class : ObjectContent.ownClass(type);
        return ClassUtils.getMethod(own, method).getDeclaringClass() != Object.class;
    }

    private static boolean isAnyOf(List<Class<?>> kinds, Class<?> type) {
        for (Class<?> kind : kinds) {
            if (kind.isAssignableFrom(type)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isInTheJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return !Proxy.isProxyClass(type) && (loader == null || loader == ClassLoader.getPlatformClassLoader());
    }
}
