package dev.guard.spring.session.internal;

import dev.guard.spring.internal.aop.AnnotationScanner;
import java.lang.reflect.AnnotatedElement;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.MergedAnnotations;

/**
 * Finds the permissions that the application's annotations name. Spring Security compares authorities as plain text, so a
 * user with {@code order:*} passes {@code hasAuthority('order:refund')} only if the bridge gives them that very name.
 */
public final class NamedPermissions {
    private static final String PREPOST = "org.springframework.security.access.prepost.";
    private static final Pattern CALL = Pattern.compile("has(?:Any|All)?Authorit(?:y|ies)\\s*\\(([^)]*)\\)");
    private static final Pattern QUOTED = Pattern.compile("['\"]([^'\"]+)['\"]");

    private NamedPermissions() {}

    /** Roles and OAuth scopes are left out, so that a grant of {@code *} gives none of those. */
    public static Set<String> in(ConfigurableListableBeanFactory beans, AccessReader reader) {
        Set<String> names = new TreeSet<>();
        for (Class<?> type : AnnotationScanner.definedClasses(beans)) {
            Stream.<AnnotatedElement>concat(Stream.of(type), AnnotationScanner.methodsOf(type).stream())
                    .flatMap(element -> on(element, reader))
                    .filter(name ->
                            !name.startsWith("ROLE_") && !name.startsWith("SCOPE_") && !name.startsWith("FACTOR_"))
                    .forEach(names::add);
        }
        return names;
    }

    private static Stream<String> on(AnnotatedElement element, AccessReader reader) {
        MergedAnnotations annotations = AnnotationScanner.annotationsOn(element);
        Stream<String> inExpressions = Stream.of("PreAuthorize", "PostAuthorize")
                .flatMap(name -> annotations.stream(PREPOST + name))
                .flatMap(annotation ->
                        CALL.matcher(annotation.getString("value")).results())
                .flatMap(call -> QUOTED.matcher(call.group(1)).results())
                .map(quoted -> quoted.group(1));
        Stream<String> secured = annotations.stream("org.springframework.security.access.annotation.Secured")
                .flatMap(annotation -> Stream.of(annotation.getStringArray("value")));
        return Stream.of(inExpressions, secured, reader.on(element).permissions().stream())
                .flatMap(names -> names);
    }
}
