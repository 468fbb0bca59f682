package dev.guard.spring.session.internal.config;

import dev.guard.session.Sessions;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.TestSlice;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.session.internal.Access;
import dev.guard.spring.session.internal.Permissions;
import dev.guard.spring.session.internal.WebAccounts;
import java.lang.reflect.Method;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.stereotype.Controller;
import org.springframework.util.ClassUtils;

/** Stops start-up where a route asks for an account or a permission that no user could ever have. */
record AccountStartupCheck(ConfigurableListableBeanFactory beans, WebAccounts accounts, Permissions permissions)
        implements SetupCheck {

    @Override
    public void run() {
        if (!accounts.hasOnlyTheDefault()) {
            checkSessionsBean();
        }
        // A slice leaves the application's services out, and its tests state their users' permissions.
        boolean answered = permissions.hasSource() || beans.getBeanNamesForType(TestSlice.class).length > 0;
        for (Class<?> type : AnnotationScanner.definedClasses(beans)) {
            if (AnnotatedElementUtils.hasAnnotation(type, Controller.class)) {
                AnnotationScanner.methodsOf(type).forEach(method -> check(type, method, answered));
            }
        }
    }

    private void checkSessionsBean() {
        try {
            accounts.names().forEach(beans.getBean(Sessions.class)::forAccount);
        } catch (UnsupportedOperationException missing) {
            throw new SetupException(
                    "guard.auth.accounts is set, but the application's own Sessions bean has no other accounts.",
                    "Implement forAccount in that bean.",
                    missing);
        }
    }

    private void check(Class<?> type, Method method, boolean answered) {
        Access access = Access.of(type, method);
        String where = "@RequireLogin on " + ClassUtils.getQualifiedMethodName(method, type);
        if (!access.account().isEmpty() && !accounts.names().contains(access.account())) {
            throw new SetupException(
                    where + " names the account '" + access.account() + "', and the accounts are " + accounts.names()
                            + ".",
                    "Correct the name, or give that account at least one setting under guard.auth.accounts."
                            + access.account() + ".");
        }
        if (!access.permissions().isEmpty() && !answered) {
            throw new SetupException(
                    where + " asks for permissions, but nothing says which a user has.",
                    "Declare a bean of type dev.guard.session.PermissionSource.");
        }
    }
}
