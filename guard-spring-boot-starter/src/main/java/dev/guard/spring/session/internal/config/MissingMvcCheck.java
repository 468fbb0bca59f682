package dev.guard.spring.session.internal.config;

import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.GuardAuthProperties;
import dev.guard.spring.session.internal.WebAccounts;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;

/** A servlet application with no Spring MVC, such as one on Jersey alone, has no login check. It must not count on one. */
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnMissingClass("org.springframework.web.servlet.DispatcherServlet")
@ConditionalOnBean(AuthSettings.class)
final class MissingMvcCheck implements SetupCheck {
    private final AuthSettings settings;
    private final GuardAuthProperties properties;
    private final SetupMistakes mistakes;

    MissingMvcCheck(AuthSettings settings, GuardAuthProperties properties, SetupMistakes mistakes) {
        this.settings = settings;
        this.properties = properties;
        this.mistakes = mistakes;
    }

    @Override
    public void run() {
        WebAccounts accounts = settings.webAccounts();
        if (!properties.rules().isEmpty()
                || accounts.names().stream().anyMatch(name -> accounts.named(name).needsLogin(paths -> false))) {
            mistakes.add(
                    "The login check needs Spring MVC, which this servlet application lacks, so every servlet would be open.",
                    "Add spring-boot-starter-web. To check tokens in your own code, set guard.auth.mode=annotated and have no"
                            + " guard.auth.rules.");
        }
    }
}
