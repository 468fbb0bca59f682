package dev.guard.spring.session.internal;

import dev.guard.session.GuardUser;
import dev.guard.session.internal.Grants;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * What a handler's annotations say.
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
