package dev.guard.spring.internal.startup.reactive;

import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.session.PrincipalMapper;
import dev.guard.spring.session.internal.UserParameters;
import dev.guard.spring.web.RefusalFormat;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedMethod;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;

/** Looks at the application's classes. */
final class CodeCheck {
    private final SetupMistakes mistakes;

    CodeCheck(SetupMistakes mistakes) {
        this.mistakes = mistakes;
    }

    void inspect(List<Class<?>> types) {
        for (Class<?> type : types) {
            if (RefusalFormat.class.isAssignableFrom(type)) {
                mistakes.add(
                        "A RefusalFormat bean shapes no refusal in a WebFlux application.",
                        "Declare a ReactiveRefusalFormat in its place.");
            } else if (PrincipalMapper.class.isAssignableFrom(type)) {
                mistakes.add(
                        "A PrincipalMapper bean is never called in a WebFlux application, which has no bridge to Spring Security.",
                        "Remove it, and read the user from ReactiveGuardContext.");
            }
            AnnotationScanner.methodsOf(type).forEach(this::inspect);
        }
    }

    private void inspect(Method method) {
        if (AnnotationScanner.annotationsOn(method).isPresent(SeckillGate.class)) {
            mistakes.add(
                    "@SeckillGate on " + ClassUtils.getQualifiedMethodName(method)
                            + " blocks on JDBC, which would stall a"
                            + " WebFlux event loop, and it does not see the request's user.",
                    "Move the sale to a Spring MVC service, or call Gates on Schedulers.boundedElastic().");
        }
        if (AnnotationScanner.annotationsOn(method).isPresent(RequestMapping.class)) {
            Arrays.stream(new AnnotatedMethod(method).getMethodParameters())
                    .filter(parameter -> UserParameters.isUser(parameter) && isBoundFromTheRequest(parameter))
                    .findAny()
                    .ifPresent(parameter -> {
                        throw new SetupException(
                                ClassUtils.getQualifiedMethodName(method)
                                        + " has a GuardUser parameter that WebFlux would"
                                        + " build from what the client sent.",
                                "Remove the parameter's annotation.");
                    });
        }
    }

    /** WebFlux asks the resolvers of such annotations before it asks Guard's. */
    private static boolean isBoundFromTheRequest(MethodParameter parameter) {
        return Arrays.stream(parameter.getParameterAnnotations())
                .map(Annotation::annotationType)
                .anyMatch(type ->
                        type.getPackage().equals(RequestMapping.class.getPackage()) && type != RequestAttribute.class);
    }
}
