package dev.guard.spring.session.internal;

import dev.guard.GuardException;
import dev.guard.session.Sessions;
import dev.guard.session.internal.Names;
import dev.guard.spring.internal.PropertyBinding;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;

/**
 * A type of account with all its settings.
 *
 * @param prefix where they are written, such as {@code guard.auth.accounts.staff}
 */
record ConfiguredAccount(String name, String prefix, SessionProperties settings, List<String> paths) {

    /** The default account comes first. */
    static List<ConfiguredAccount> all(
            GuardAuthProperties properties,
            SessionProperties defaults,
            Environment environment,
            SetupMistakes mistakes) {
        List<ConfiguredAccount> all = new ArrayList<>();
        all.add(new ConfiguredAccount(Sessions.DEFAULT_ACCOUNT, "guard.auth", defaults, List.of()));
        for (String key : properties.accounts().keySet()) {
            mistakes.check(() -> {
                String name = nameOf(key);
                if (all.stream().anyMatch(other -> other.name.equals(name))) {
                    throw new SetupException(
                            "guard.auth.accounts has '" + key + "', but there already is an account of that name.",
                            "Spell each account's name in one way. The default account's settings go directly under guard.auth.");
                }
                ConfigurationPropertyName prefix = ConfigurationPropertyName.adapt("guard.auth.accounts." + name, '.');
                AccountProperties settings = inheritedFrom(defaults, name);
                PropertyBinding.binder(environment, mistakes).bind(prefix, Bindable.ofInstance(settings));
                all.add(new ConfiguredAccount(name, prefix.toString(), settings, settings.getPaths()));
            });
        }
        return all;
    }

    private static String nameOf(String key) {
        try {
            return Names.account(key);
        } catch (GuardException invalid) {
            throw new SetupException(
                    "guard.auth.accounts has '" + key + "'. " + invalid.detail().orElse("") + ".", "Rename it.");
        }
    }

    /** Binding changes a list in place, so none is shared with the default account. */
    private static AccountProperties inheritedFrom(SessionProperties defaults, String name) {
        AccountProperties settings = new AccountProperties();
        BeanUtils.copyProperties(defaults, settings, "publicPaths");
        BeanUtils.copyProperties(defaults.getRefresh(), settings.getRefresh());
        BeanUtils.copyProperties(defaults.getCookie(), settings.getCookie());
        settings.getCookie()
                .setTrustedOrigins(new ArrayList<>(defaults.getCookie().getTrustedOrigins()));
        settings.getCookie().setName(defaults.getCookie().getName().strip() + "_" + name);
        return settings;
    }
}
