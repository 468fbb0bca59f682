package dev.guard.spring.session.internal.config;

import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.internal.OnSpringWeb;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.session.internal.Access;
import dev.guard.spring.session.internal.Access.Kind;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.LoginRules;
import dev.guard.spring.session.internal.UserParameters;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.EnvironmentAware;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;

/**
 * Stops start-up where code asks for a login that it would not get. It looks at bean types before any bean exists, so
 * that its message comes before Spring's about a missing {@code Sessions}.
 */
@Conditional(OnSpringWeb.class)
final class LoginStartupCheck implements BeanFactoryPostProcessor, EnvironmentAware {
    private static final List<String> MAPPINGS = List.of(
            "org.springframework.web.bind.annotation.RequestMapping",
            "org.springframework.web.service.annotation.HttpExchange");

    private Environment environment = new StandardEnvironment();

    @Override
    public void setEnvironment(Environment environment) {
        this.environment = environment;
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        boolean loginOn = beans.containsBeanDefinition(LoginRules.CHECK_BEAN);
        SetupMistakes mistakes = SetupMistakes.of(beans);
        for (Class<?> type : AnnotationScanner.definedClasses(beans)) {
            inspect(type, loginOn);
            warnOfIdleText(type, mistakes);
        }
    }

    /** Neither mistake opens a route, but each keeps out callers whom the author meant to let in. */
    private static void warnOfIdleText(Class<?> type, SetupMistakes mistakes) {
        for (Method method : AnnotationScanner.methodsOf(type)) {
            if (!isMapped(method)) {
                if (method.isAnnotationPresent(AllowAnonymous.class)) {
                    mistakes.add(
                            "@AllowAnonymous on " + ClassUtils.getQualifiedMethodName(method) + " opens nothing: Guard"
                                    + " checks requests, and this handles none.",
                            "Move it to the controller's mapped method, or list the path in guard.auth.public-paths.");
                }
                continue;
            }
            Access.of(type, method).roleChoices().stream()
                    .flatMap(Set::stream)
                    .filter(role -> role.contains("${") || role.contains("#{"))
                    .forEach(role -> mistakes.add(
                            "@RequireLogin in " + type.getName() + " has the role " + role
                                    + ", which is compared as it is written.",
                            "Write the role's name."));
        }
    }

    private static void inspect(Class<?> type, boolean loginOn) {
        boolean controller = AnnotatedElementUtils.hasAnnotation(type, Controller.class);
        boolean anyMapped = false;
        for (Method method : AnnotationScanner.methodsOf(type)) {
            boolean mapped = isMapped(method);
            anyMapped |= mapped;
            if (!mapped) {
                refuseIfProtected(Access.on(method), ClassUtils.getQualifiedMethodName(method));
            }
            if (mapped
                    && controller
                    && (Access.of(type, method).kind() != Kind.UNSTATED || takesUser(method))
                    && !loginOn) {
                throw new SetupException(
                        ClassUtils.getQualifiedMethodName(method) + " uses Guard's login, which is off because"
                                + " guard.auth.secret is not set.",
                        AuthSettings.HOW_TO_MAKE_A_SECRET);
            }
        }
        // A client that shares its interface with a controller has mapped methods, and is no mistake.
        if (!controller && !anyMapped) {
            refuseIfProtected(Access.on(type), type.getName());
        }
    }

    private static boolean isMapped(Method method) {
        return MAPPINGS.stream().anyMatch(AnnotationScanner.annotationsOn(method)::isPresent);
    }

    private static boolean takesUser(Method method) {
        return IntStream.range(0, method.getParameterCount())
                .anyMatch(index -> UserParameters.isUser(new MethodParameter(method, index)));
    }

    /** Takes the annotations of a class or method that handles no request. */
    private static void refuseIfProtected(Access access, String where) {
        String problem = " on " + where + " would protect nothing: Guard checks requests, and this handles none.";
        String cure = "Move it to a controller or one of its mapped methods";
        if (access.kind() == Kind.LOGIN) {
            throw new SetupException("@RequireLogin" + problem, cure + ", or call GuardContext.currentUser() here.");
        }
        if (access.kind() == Kind.SERVICE) {
            throw new SetupException("@RequireService" + problem, cure + ".");
        }
    }
}
