package dev.guard.spring.session.internal;

import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.request.RoutedPath;
import dev.guard.spring.internal.routes.Mapping;
import dev.guard.spring.internal.routes.RouteTable;
import dev.guard.spring.session.internal.WebAccounts.Claim;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.web.util.pattern.PathPattern;

/**
 * Compares the login's path patterns with the application's routes.
 *
 * <p>A route that an account's {@code paths} miss falls to the default account, whose users may then open it. So each of
 * those patterns must be seen to work. A public path that matches nothing opens nothing, and applications rightly list such
 * paths, as for a console that is off in production. So that is a mistake only where it cannot be what was meant.
 */
public final class LoginPathsCheck {
    private static final String FILE_NAME = ".*\\.\\w+";
    private static final String OR_NAME_THE_ACCOUNT =
            " If that route is for the default account, say so with @RequireLogin(account = \"default\").";

    private final WebAccounts accounts;
    private final LoginRules rules;
    private final RouteTable table;
    private final SetupMistakes mistakes;

    public LoginPathsCheck(WebAccounts accounts, LoginRules rules, RouteTable table, SetupMistakes mistakes) {
        this.accounts = accounts;
        this.rules = rules;
        this.table = table;
        this.mistakes = mistakes;
    }

    /**
     * Checks each pattern of each account.
     *
     * @param slice whether this is a test slice, which leaves most routes out
     */
    public void run(boolean slice) {
        accounts.names().forEach(name -> accounts.named(name).pathLists().forEach(this::checkOpenings));
        for (Claim claim : accounts.claims()) {
            if (table.checkSigns(claim.property(), claim.pattern().getPatternString(), mistakes) && !slice) {
                checkClaim(claim);
            }
        }
    }

    private void checkOpenings(PathList list) {
        for (PathPattern parsed : list.patterns()) {
            String pattern = parsed.getPatternString();
            if (table.checkSigns(list.property(), pattern, mistakes) && !table.mayServe(pattern, Set.of())) {
                table.withoutPrefix(pattern)
                        .filter(rest -> !list.covers(rest))
                        .ifPresent(rest -> mistakes.add(
                                list.property() + " has '" + pattern + "', which matches no route.",
                                RouteTable.leaveOutPrefix(rest)));
            }
        }
    }

    private void checkClaim(Claim claim) {
        String pattern = claim.pattern().getPatternString();
        String has = claim.property() + " has '" + pattern + "', which ";
        List<Mapping> unclaimed =
                table.routes().stream().filter(this::fallsToTheDefault).toList();
        boolean openEnded = RouteTable.isOpenEnded(pattern);
        String whole = openEnded ? pattern : pattern.replaceFirst("/\\*?$", "") + "/**";

        PathPattern below = WebAccounts.ANY_CASE.parse(whole);
        Optional<Mapping> leftOut =
                unclaimed.stream().filter(route -> has(below, route)).findFirst();
        if (leftOut.isPresent()) {
            mistakes.add(
                    has + "leaves out " + leftOut.get().path()
                            + ", so the default account's tokens would open that route.",
                    "Write " + whole + "." + OR_NAME_THE_ACCOUNT);
        } else if (table.routes().stream().noneMatch(route -> has(claim.pattern(), route))) {
            checkUnseen(pattern, whole, has, unclaimed);
        }
    }

    /** For a pattern that has none of the listed routes. */
    private void checkUnseen(String pattern, String whole, String has, List<Mapping> unclaimed) {
        if (!table.mayServe(pattern, Set.of())) {
            mistakes.add(has + "matches no route, so it protects nothing.", table.cureFor(pattern));
        } else if (table.withoutPrefix(pattern).isPresent()) {
            mistakes.add(has + "begins with the application's own prefix.", table.cureFor(pattern));
        } else if (!RouteTable.isOpenEnded(pattern)
                && !pattern.matches(FILE_NAME)
                && servedBy(pattern).findAny().isEmpty()) {
            mistakes.add(
                    has + "leaves out the paths below it, and Guard cannot list what is served there.",
                    "Write " + whole + ".");
        } else if (!table.hasFiles(pattern) && servedBy(pattern).allMatch(route -> route.matches("/[*{].*"))) {
            // Only a catch-all route, or code that Guard cannot see into, may serve it. They would serve a misspelling
            // too.
            RouteTable.nearest(pattern, unclaimed)
                    .filter(route -> !RouteTable.overlap(pattern, route.path()))
                    .ifPresent(route -> mistakes.add(
                            has + "matches no route that Guard can list, and just misses " + route.path() + ".",
                            "Correct it." + OR_NAME_THE_ACCOUNT));
        }
    }

    /** The routes with variables that serve a pattern, as {@code /users/{id}} serves {@code /users/root}. */
    private Stream<String> servedBy(String pattern) {
        return table.routes().stream()
                .map(Mapping::path)
                .filter(route -> !RouteTable.isOpenEnded(route) && RouteTable.overlap(pattern, route));
    }

    private static boolean has(PathPattern pattern, Mapping route) {
        return pattern.matches(RoutedPath.parseDecoded(route.path()));
    }

    /** Whether nothing says whose route this is, and it is not declared open. */
    private boolean fallsToTheDefault(Mapping route) {
        Access access = mistakes.attempt(() -> rules.accessTo(route.handler())).orElse(Access.UNSTATED);
        if (!access.account().isEmpty()) {
            return false;
        }
        // Read as a path, the route /boss/** would seem to lie within /boss/*.
        String path = RouteTable.isOpenEnded(route.path()) ? route.path() + "/**/**" : route.path();
        WebAccount account = accounts.of(access, path);
        return account.isDefault()
                && switch (access.kind()) {
                    case LOGIN -> true;
                    case ANYONE, SERVICE -> false;
                    case UNSTATED -> !account.isPublic(paths -> paths.covers(path));
                };
    }
}
