package dev.guard.spring.session.internal.config;

import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.ConfigurationPropertyState;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Any property under {@code guard.auth} asks for the login, so that a forgotten secret never leaves routes open. */
final class OnAuthProperty extends SpringBootCondition {
    private static final ConfigurationPropertyName AUTH = ConfigurationPropertyName.of("guard.auth");
    private static final ConfigurationPropertyName SECRET = AUTH.append("secret");

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(context.getEnvironment())) {
            // A vault may answer for a name and yet be unable to list its names.
            if (source.containsDescendantOf(AUTH) == ConfigurationPropertyState.PRESENT
                    || source.getConfigurationProperty(SECRET) != null) {
                return ConditionOutcome.match("a guard.auth property is set");
            }
        }
        return ConditionOutcome.noMatch("guard.auth.secret is not set");
    }
}
