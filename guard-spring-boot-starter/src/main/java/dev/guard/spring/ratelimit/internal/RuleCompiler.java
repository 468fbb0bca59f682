package dev.guard.spring.ratelimit.internal;
import dev.guard.spring.internal.Durations;

import dev.guard.GuardException;
import dev.guard.ratelimit.CalendarPeriod;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.OnStoreFailure;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.expression.Call;
import dev.guard.spring.internal.expression.KeyExpression;
import dev.guard.spring.internal.expression.KeyExpressions;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;

/** Makes a {@link Rule} from an annotation and the settings that override it, or says why they cannot work. */
public final class RuleCompiler {
    /** What a limit has where there is no annotation. */
    static final RateLimiter DEFAULTS = AnnotationUtils.synthesizeAnnotation(Map.of(), RateLimiter.class, null);

    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_./-]{1,64}");

    private final KeyExpressions expressions;
    private final Environment placeholders;
    private final SetupMistakes mistakes;

    public RuleCompiler(KeyExpressions expressions, Environment environment, SetupMistakes mistakes) {
        this.expressions = expressions;
        this.placeholders = environment;
        this.mistakes = mistakes;
    }

    /**
     * Where a limit stands.
     *
     * @param method whose parameters its expressions may name
     */
    record Place(String name, String bucketName, @Nullable Method method, String description) {
        static Place named(String name, @Nullable Method method, String description) {
            if (!NAME.matcher(name).matches()) {
                throw new SetupException(
                        "The name \"" + name + "\" of " + description + " cannot be used.",
                        "Use up to 64 letters, digits and the signs _ . / -");
            }
            return new Place(name, name, method, description);
        }
    }

    Rule compile(RateLimiter annotation, LimitSettings settings, Place place) {
        try {
            Limit limit = limitOf(annotation, settings).name(place.name());
            refuseBlank("key", settings.getKey());
            refuseBlank("condition", settings.getCondition());
            KeyExpression key = compile(or(settings.getKey(), annotation.key()), "key", place);
            KeyExpression condition = compile(or(settings.getCondition(), annotation.condition()), "condition", place);
            if (limit.resetOnSuccess() && (key == null || key.readsAtMostTheAddress())) {
                mistakes.add(
                        "The limit of " + place.description() + " has resetOnSuccess, but its key names no account. A"
                                + " guesser can erase the count by logging in to their own account.",
                        "Put the username in the key, or use failuresOnly without resetOnSuccess.");
            }
            return new Rule(
                    place.bucketName(),
                    limit,
                    key == null ? null : key.expectText(),
                    costOf(or(settings.getCost(), annotation.cost()), limit, place),
                    condition == null ? null : condition.expectBoolean(),
                    expressions
                            .placeholders()
                            .inMessage(
                                    or(settings.getMessage(), annotation.message()),
                                    "the message of " + place.description()),
                    or(settings.getFailuresOnly(), annotation.failuresOnly()) || limit.resetOnSuccess());
        } catch (IllegalArgumentException e) {
            throw new SetupException(
                    "The limit of " + place.description() + " cannot work: " + e.getMessage() + ".",
                    "Correct it where it is declared, or under guard.rate-limit.limits.",
                    e);
        }
    }

    private static void refuseBlank(String what, @Nullable String setting) {
        if (setting != null && setting.isBlank()) {
            throw new IllegalArgumentException("its " + what + " is empty; YAML reads an unquoted #{...} as a comment");
        }
    }

    private Limit limitOf(RateLimiter annotation, LimitSettings settings) {
        Limit limit = sizeOf(annotation, settings)
                .shadow(or(settings.getShadow(), annotation.shadow()))
                .resetOnSuccess(or(settings.getResetOnSuccess(), annotation.resetOnSuccess()))
                .prefetch(or(settings.getPrefetch(), annotation.prefetch()));
        String lockFor = resolved(or(settings.getLockFor(), annotation.lockFor()));
        if (!lockFor.isEmpty()) {
            limit = limit.lockFor(Durations.read("lockFor", lockFor));
        }
        OnStoreFailure[] policies = annotation.onStoreFailure();
        if (policies.length > 1) {
            throw new IllegalArgumentException("onStoreFailure takes one value");
        }
        if (settings.getOnStoreFailure() != null) {
            return limit.onStoreFailure(settings.getOnStoreFailure());
        }
        return policies.length == 0 ? limit : limit.onStoreFailure(policies[0]);
    }

    private static long given(String what, long number) {
        if (number == RateLimiter.UNSET) {
            throw new IllegalArgumentException("it has no " + what);
        }
        return number;
    }

    /** The setting {@code resets-each} replaces the annotation's rate and period, which no setting could take away. */
    private Limit sizeOf(RateLimiter annotation, LimitSettings settings) {
        long capacity = given("capacity", or(settings.getCapacity(), annotation.capacity()));
        String resetsEach = resolved(or(settings.getResetsEach(), annotation.resetsEach()));
        if (resetsEach.isEmpty()) {
            return Limit.of(
                    capacity,
                    given("rate", or(settings.getRate(), annotation.rate())),
                    Durations.read("period", resolved(or(settings.getPeriod(), annotation.period()))));
        }
        RateLimiter annotated = settings.getResetsEach() == null ? annotation : DEFAULTS;
        boolean hasRate = settings.getRate() != null || annotated.rate() != RateLimiter.UNSET;
        if (hasRate || settings.getPeriod() != null || !annotated.period().equals(DEFAULTS.period())) {
            throw new IllegalArgumentException("resetsEach does not go with a " + (hasRate ? "rate" : "period")
                    + ", since nothing refills before the calendar period ends; for both, stack two limits");
        }
        return Limit.resetsEach(
                capacity,
                Arrays.stream(CalendarPeriod.values())
                        .filter(period -> period.name().equalsIgnoreCase(resetsEach))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(
                                "resetsEach must be hour, day, week or month, but is " + resetsEach)));
    }

    private String resolved(String text) {
        return placeholders.resolveRequiredPlaceholders(text).strip();
    }

    private @Nullable KeyExpression costOf(String text, Limit limit, Place place) {
        KeyExpression cost = compile(text, "cost", place);
        if (cost == null) {
            throw new IllegalArgumentException("its cost is empty");
        }
        if (!cost.expectNumber().isConstant()) {
            return cost;
        }
        try {
            long tokens = Charge.of("", limit, cost.number(Call.NONE)).cost();
            if (limit.lockFor().isPresent() && limit.capacity() % tokens != 0) {
                throw new IllegalArgumentException("lockFor needs a call that takes the last token, but the cost "
                        + tokens + " does not divide the capacity " + limit.capacity());
            }
            return tokens == 1 ? null : cost;
        } catch (GuardException outOfRange) {
            throw new IllegalArgumentException(outOfRange.detail().orElseThrow(), outOfRange);
        }
    }

    private @Nullable KeyExpression compile(String text, String attribute, Place place) {
        return text.isBlank()
                ? null
                : expressions.compile(text, place.method(), "the " + attribute + " of " + place.description());
    }

    private static <T> T or(@Nullable T override, T annotated) {
        return Objects.requireNonNullElse(override, annotated);
    }
}
