package dev.guard.spring.session.internal.config;

import dev.guard.internal.redis.Backend;
import dev.guard.session.internal.Applications;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.session.internal.AuthSettings;
import java.util.Arrays;
import java.util.stream.Stream;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.util.ClassUtils;

/**
 * Stops an unrelated application that has no realm. An application goes on record only once it has started, since the
 * record of a failed start would stop the application whose data it is.
 */
@Conditional(OnAuthProperty.class)
final class RealmCheck implements SetupCheck, ApplicationListener<ContextRefreshedEvent> {
    private final ApplicationContext context;
    private final Applications applications;
    private final SetupMistakes mistakes;

    RealmCheck(ApplicationContext context, Backend backend, AuthSettings settings, SetupMistakes mistakes) {
        this.context = context;
        this.applications = new Applications(backend, settings.tokens());
        this.mistakes = mistakes;
    }

    @Override
    public void run() {
        // After a mistake the realm may be misspelt, or the secret a stand-in, and any application would seem a
        // stranger.
        if (mistakes.isEmpty()) {
            applications.strangerTo(name()).ifPresent(found -> mistakes.add(found.problem(), found.action()));
        }
    }

    @Override
    public void onApplicationEvent(ContextRefreshedEvent event) {
        if (event.getApplicationContext().equals(context)) {
            applications.add(name());
        }
    }

    /** Empty if the application has neither a name nor a main configuration class. */
    private String name() {
        String name = context.getEnvironment().getProperty("spring.application.name", "");
        if (!name.isBlank()) {
            return name;
        }
        return Arrays.stream(context.getBeanNamesForAnnotation(SpringBootConfiguration.class))
                .flatMap(bean -> Stream.ofNullable(context.getType(bean)))
                .map(type -> ClassUtils.getUserClass(type).getName())
                .findFirst()
                .orElse("");
    }
}
