package dev.guard.spring.session.internal.config;

import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.GuardAuthProperties;
import dev.guard.spring.session.internal.WebAccounts;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** Stops a servlet application that counts on the login check, where its requests would never come to that check. */
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnBean(AuthSettings.class)
final class LoginReachCheck implements SetupCheck {
    private static final String OR_CHECK_BY_HAND =
            " To check tokens in your own code, set guard.auth.mode=annotated and have no guard.auth.rules.";

    private final ApplicationContext context;
    private final SetupMistakes mistakes;

    LoginReachCheck(ApplicationContext context, SetupMistakes mistakes) {
        this.context = context;
        this.mistakes = mistakes;
    }

    @Override
    public void run() {
        if (!ClassUtils.isPresent("org.springframework.web.servlet.DispatcherServlet", context.getClassLoader())) {
            refuseIfCountedOn(
                    "The login check needs Spring MVC, which this servlet application lacks, so every servlet would be open.",
                    "Add spring-boot-starter-web.");
        }
        if (context.getEnvironment()
                .getProperty("spring.jersey.type", "")
                .strip()
                .equalsIgnoreCase("filter")) {
            refuseIfCountedOn(
                    "spring.jersey.type is filter, so Jersey would answer before the login check.",
                    "Remove that property, and give Jersey's servlet a path with spring.jersey.application-path.");
        }
    }

    private void refuseIfCountedOn(String problem, String cure) {
        WebAccounts accounts = context.getBean(AuthSettings.class).webAccounts();
        if (!context.getBean(GuardAuthProperties.class).rules().isEmpty()
                || accounts.names().stream()
                        .anyMatch(name -> accounts.named(name).needsLogin(paths -> false))) {
            mistakes.add(problem, cure + OR_CHECK_BY_HAND);
        }
    }
}
