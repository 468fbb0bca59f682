package dev.guard.spring.internal.expression;

import dev.guard.session.GuardUser;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.Supertypes;
import java.lang.reflect.Method;
import java.lang.reflect.TypeVariable;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedMethod;
import org.springframework.core.annotation.MergedAnnotations;

/** Finds the parameters whose content is not there to compare when their method is called. */
public final class UnreadArguments {

    private static final String WEB = "org.springframework.web.bind.annotation.";
    private static final String ENTITY = "org.springframework.http.HttpEntity";
    private static final String PART = "org.springframework.http.codec.multipart.Part";
    private static final String FIELD_PART = "org.springframework.http.codec.multipart.FormFieldPart";
    private static final String[] PUBLISHERS = {"org.reactivestreams.Publisher", "kotlinx.coroutines.flow.Flow"};
    private static final String[] STREAMS = {
        "java.io.InputStream",
        "java.io.Reader",
        "java.nio.channels.ReadableByteChannel",
        "java.util.Iterator",
        "java.util.stream.BaseStream",
        "org.springframework.core.io.InputStreamResource"
    };
    private static final String[] HOLDERS = {"java.util.Collection", "java.util.Map", "java.util.Optional", ENTITY};

    private static final int FIELD_LEVELS = 2;

    private UnreadArguments() {}

    /** Throws a {@link SetupException} at the first such parameter. */
    public static void refuse(Method method, boolean isHandler, String where) {
        for (MethodParameter parameter : new AnnotatedMethod(method).getMethodParameters()) {
            ResolvableType type = ResolvableType.forMethodParameter(parameter);
            String place = where + " cannot compare its parameter "
                    + parameter.getParameter().getName() + ", because ";
            // WebFlux stores a handler's parts, and they are hashed before it is called.
            boolean partsAreRead = isHandler && !isBody(parameter);
            if (!partsAreRead && holdsPart(type, FIELD_LEVELS)) {
                throw new SetupException(
                        place + "the content of a WebFlux Part is read only later.",
                        "Take the part with @RequestPart, in a controller's method that has the annotation, or give the"
                                + " annotation a key.");
            }
            Class<?> unread = unreadIn(type).findFirst().orElse(null);
            if (unread != null && !(partsAreRead && isPart(parameter) && is(type, PUBLISHERS))) {
                String name = unread.getSimpleName();
                throw new SetupException(
                        place + (name.matches("[AEIOU].*") ? "an " : "a ") + name + " is read only later.",
                        "Declare the parameter as the value itself, or give the annotation a key.");
            }
        }
    }

    /** Whether a handler's parameter takes the request's whole body. */
    public static boolean isBody(MethodParameter parameter) {
        return has(parameter, WEB + "RequestBody") || is(ResolvableType.forMethodParameter(parameter), ENTITY);
    }

    /** Whether WebFlux gives a handler's parameter the parts of one name. */
    public static boolean isPart(MethodParameter parameter) {
        ResolvableType type = ResolvableType.forMethodParameter(parameter);
        return has(parameter, WEB + "RequestPart") || is(is(type, PUBLISHERS) ? type.getGeneric(0) : type, PART);
    }

    private static Stream<Class<?>> unreadIn(ResolvableType type) {
        if (is(type, STREAMS)
                || (is(type, PUBLISHERS) && counts(type.getGeneric(0).toClass()))) {
            return Stream.of(type.toClass());
        }
        return elementsOf(type).flatMap(UnreadArguments::unreadIn);
    }

    private static boolean counts(Class<?> type) {
        return type != GuardUser.class && !WebArguments.isLeftOut(type) && !ValueKinds.isMachinery(type);
    }

    private static boolean holdsPart(ResolvableType type, int levels) {
        Class<?> raw = type.toClass();
        if (is(type, PART)) {
            return !is(type, FIELD_PART);
        }
        return elementsOf(type).anyMatch(element -> holdsPart(element, levels))
                || (levels > 0
                        && !ValueKinds.isOpaque(raw)
                        && ObjectContent.fieldTypesOf(raw).anyMatch(field -> holdsPart(field, levels - 1)));
    }

    private static Stream<ResolvableType> elementsOf(ResolvableType type) {
        if (type.isArray()) {
            return Stream.of(type.getComponentType());
        }
        // A type variable may be bounded by a holder of itself.
        return is(type, HOLDERS) && !(type.getType() instanceof TypeVariable)
                ? Arrays.stream(type.getGenerics())
                : Stream.empty();
    }

    private static boolean has(MethodParameter parameter, String annotation) {
        return MergedAnnotations.from(parameter.getParameterAnnotations()).isPresent(annotation);
    }

    private static boolean is(ResolvableType type, String... names) {
        return Supertypes.isOneOf(Set.of(names), type.toClass());
    }
}
