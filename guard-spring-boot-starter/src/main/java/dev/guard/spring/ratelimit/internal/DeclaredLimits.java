package dev.guard.spring.ratelimit.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.ratelimit.Decision;
import dev.guard.spring.ratelimit.NamedLimits;
import java.util.List;
import java.util.Set;

/** The limits that annotations and properties declare, by name. */
public final class DeclaredLimits implements NamedLimits {
    private final Rules rules;
    private final Enforcer enforcer;

    public DeclaredLimits(Rules rules, Enforcer enforcer) {
        this.rules = rules;
        this.enforcer = enforcer;
    }

    @Override
    public Set<String> names() {
        return rules.names();
    }

    @Override
    public Decision peek(String name, String key) {
        Rule rule = named(name);
        return enforcer.limiter().peek(rule.bucketOf(key), enforcer.limits().limitFor(key, rule.limit()));
    }

    @Override
    public void refund(String name, String key, long tokens) {
        enforcer.limiter().refund(named(name).charge(key, tokens, enforcer.limits()));
    }

    @Override
    public void reset(String name, String key) {
        enforcer.limiter().reset(named(name).bucketOf(key));
    }

    private Rule named(String name) {
        List<Rule> found = rules.all().stream()
                .filter(rule -> rule.limit().name().equals(name.strip()))
                .toList();
        if (found.size() != 1) {
            throw GuardException.of(
                    Refusal.INVALID_REQUEST,
                    found.isEmpty()
                            ? "no limit is named " + name
                            : "several methods have the default name " + name + ", so give their limits names");
        }
        return found.get(0);
    }
}
