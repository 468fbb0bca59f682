package dev.guard.spring.test.internal.config;

import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.spring.test.WithGuardUser;
import dev.guard.spring.test.internal.TestPermissions;
import dev.guard.spring.test.internal.reactive.ReactiveTestUserBeans;
import dev.guard.spring.test.internal.reactive.TestContextUser;
import dev.guard.spring.test.internal.servlet.TestThreadUser;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.support.AbstractTestExecutionListener;
import org.springframework.util.ClassUtils;

/** Applies {@link WithGuardUser} for the length of each test method. */
final class TestUser extends AbstractTestExecutionListener {
    private static final String UNDO = TestUser.class.getName() + ".undo";

    @Override
    public void beforeTestMethod(TestContext test) {
        WithGuardUser annotation =
                AnnotatedElementUtils.findMergedAnnotation(test.getTestMethod(), WithGuardUser.class);
        if (annotation == null) {
            annotation = TestContextAnnotationUtils.findMergedAnnotation(test.getTestClass(), WithGuardUser.class);
        }
        if (annotation == null) {
            return;
        }
        ApplicationContext context = test.getApplicationContext();
        if (context.containsBean(ReactiveTestUserBeans.USER_BEAN)) {
            test.setAttribute(UNDO, context.getBean(TestContextUser.class).runAs(userOf(annotation)));
            return;
        }
        if (!ClassUtils.isPresent("jakarta.servlet.ServletRequest", TestUser.class.getClassLoader())) {
            throw new IllegalStateException(
                    "@WithGuardUser needs a web application: Guard keeps the user in the request");
        }
        TestThreadUser.set(userOf(annotation));
    }

    @Override
    public void afterTestMethod(TestContext test) {
        TestThreadUser.clear();
        if (test.removeAttribute(UNDO) instanceof Runnable undo) {
            undo.run();
        }
    }

    private static GuardUser userOf(WithGuardUser annotation) {
        Login login = Login.of(annotation.id()).roles(annotation.roles());
        if (!annotation.username().isEmpty()) {
            login = login.username(annotation.username());
        }
        for (String claim : annotation.claims()) {
            String[] parts = nameAndValue("claim", claim);
            login = login.claim(parts[0].strip(), parts[1].strip());
        }
        for (String value : annotation.data()) {
            String[] parts = nameAndValue("data", value);
            login = login.data(parts[0], parts[1].strip());
        }
        return TestPermissions.user(annotation.account(), login, annotation.permissions());
    }

    private static String[] nameAndValue(String kind, String text) {
        String[] parts = text.split("=", 2);
        if (parts.length < 2) {
            throw new IllegalArgumentException("@WithGuardUser has the " + kind + " '" + text + "': write name=value");
        }
        return parts;
    }
}
