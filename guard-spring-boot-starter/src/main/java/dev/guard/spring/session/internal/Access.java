package dev.guard.spring.session.internal;

import dev.guard.session.GuardUser;
import dev.guard.session.internal.Grants;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a route asks of its caller: by its annotations, by a rule, or by all of those together.
 *
 * @param roleChoices the user needs one role from each of these sets
 * @param callerChoices the calling service must be in each of these sets, where an empty set has every service
 * @param permissions the user needs all of these
 * @param account empty if the request's path decides
 */
public record Access(
        Kind kind,
        List<Set<String>> roleChoices,
        List<Set<String>> callerChoices,
        List<String> permissions,
        String account) {
    public enum Kind {
        UNSTATED,
        ANYONE,
        /** A service, with or without a user. */
        SERVICE,
        /** A user, and also a service if there are {@code callerChoices}. */
        LOGIN
    }

    static final Access UNSTATED = new Access(Kind.UNSTATED, List.of(), List.of(), List.of(), "");
    static final Access ANYONE = new Access(Kind.ANYONE, List.of(), List.of(), List.of(), "");

    /** One more choice of roles. From an empty one, no user can choose. */
    Access withUserIn(Set<String> roles) {
        return new Access(Kind.LOGIN, both(roleChoices, List.of(roles)), callerChoices, permissions, account);
    }

    Access withAccount(String name) {
        return new Access(kind, roleChoices, callerChoices, permissions, name);
    }

    /** What this and a rule ask together. The account stays. */
    Access and(Access rule, Kind together) {
        return new Access(
                together,
                both(roleChoices, rule.roleChoices),
                both(callerChoices, rule.callerChoices),
                both(permissions, rule.permissions),
                account);
    }

    static <T> List<T> both(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }

    boolean needsService() {
        return !callerChoices.isEmpty();
    }

    boolean admitsService(String name) {
        return callerChoices.stream().allMatch(choice -> choice.isEmpty() || choice.contains(name));
    }

    public boolean admits(GuardUser user) {
        return roleChoices.stream().noneMatch(choice -> Collections.disjoint(choice, user.roles()));
    }

    public boolean admits(Grants grants) {
        return permissions.stream().allMatch(grants::cover);
    }
}
