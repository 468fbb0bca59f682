package dev.guard.spring.session.internal.reactive;

import dev.guard.spring.internal.ConditionalOnWebFlux;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.TestSlice;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.session.PrincipalMapper;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.UserParameters;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedMethod;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;

/** Stops start-up at what would work in Spring MVC, and does not in WebFlux. */
@ConditionalOnWebFlux
public final class WebFluxSetupCheck implements SetupCheck {
    private static final String SECURITY = "org.springframework.security.web.server.";

    private final ConfigurableListableBeanFactory beans;
    private final SetupMistakes mistakes;

    WebFluxSetupCheck(ConfigurableListableBeanFactory beans, SetupMistakes mistakes) {
        this.beans = beans;
        this.mistakes = mistakes;
    }

    @Override
    public void run() {
        for (String name : beans.getBeanNamesForType(PrincipalMapper.class, true, false)) {
            mistakes.add(
                    "The PrincipalMapper '" + name
                            + "' is never called in a WebFlux application, which has no bridge to"
                            + " Spring Security.",
                    "Remove it, and read the user from ReactiveGuardContext.");
        }
        // A slice leaves the application's own chain out.
        if (beans.containsBean(LoginRules.CHECK_BEAN)
                && !TestSlice.isIn(beans)
                && has(SECURITY + "WebFilterChainProxy")
                && !has(SECURITY + "SecurityWebFilterChain")) {
            mistakes.add(
                    "Spring Security's default chain asks each request of this WebFlux application for a login of its own,"
                            + " and takes Guard's users as anonymous: the bridge needs Spring MVC.",
                    "Declare a SecurityWebFilterChain that permits Guard's routes, or remove guard.auth.");
        }
        AnnotationScanner.definedClasses(beans)
                .forEach(type -> AnnotationScanner.methodsOf(type).forEach(this::checkParameters));
    }

    private boolean has(String type) {
        ClassLoader loader = beans.getBeanClassLoader();
        return ClassUtils.isPresent(type, loader)
                && beans.getBeanNamesForType(ClassUtils.resolveClassName(type, loader), true, false).length > 0;
    }

    private void checkParameters(Method method) {
        if (AnnotationScanner.annotationsOn(method).isPresent(RequestMapping.class)
                && Arrays.stream(new AnnotatedMethod(method).getMethodParameters())
                        .anyMatch(parameter -> UserParameters.isUser(parameter) && isBoundFromTheRequest(parameter))) {
            mistakes.add(
                    ClassUtils.getQualifiedMethodName(method)
                            + " has a GuardUser parameter that WebFlux would build from what the client sent.",
                    "Remove the parameter's annotation.");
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
