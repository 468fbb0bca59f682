package dev.guard.spring.ratelimit.internal;

import dev.guard.GuardException;
import dev.guard.ratelimit.CalendarPeriod;
import dev.guard.ratelimit.Charge;
import dev.guard.ratelimit.Limit;
import dev.guard.ratelimit.OnStoreFailure;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.internal.Durations;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.expression.Call;
import dev.guard.spring.internal.expression.KeyExpression;
import dev.guard.spring.internal.expression.KeyExpressions;
import dev.guard.spring.internal.expression.Placeholders;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotationUtils;

/** Makes a {@link Rule} from an annotation and the settings that override it, or says why they cannot work. */
final class RuleCompiler {
    /** What a limit has where there is no annotation. */
    static final RateLimiter DEFAULTS = AnnotationUtils.synthesizeAnnotation(Map.of(), RateLimiter.class, null);

    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_./-]{1,64}");

    private final KeyExpressions expressions;
    private final Placeholders placeholders;

    RuleCompiler(KeyExpressions expressions) {
        this.expressions = expressions;
        this.placeholders = expressions.placeholders();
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
            Limit limit = limitOf(annotation, settings, place.description()).name(place.name());
            refuseBlank("key", settings.key());
            refuseBlank("condition", settings.condition());
            KeyExpression key = compile(or(settings.key(), annotation.key()), "key", place);
            KeyExpression condition = compile(or(settings.condition(), annotation.condition()), "condition", place);
            if (limit.resetOnSuccess() && (key == null || key.readsAtMostTheAddress())) {
                throw new SetupException(
                        "The limit of " + place.description() + " has resetOnSuccess, but its key names no account. A"
                                + " guesser can erase the count by logging in to their own account.",
                        "Put the username in the key, or use failuresOnly without resetOnSuccess.");
            }
            return new Rule(
                    place.bucketName(),
                    limit,
                    key == null ? null : key.expectText(),
                    costOf(or(settings.cost(), annotation.cost()), limit, place),
                    condition == null ? null : condition.expectBoolean(),
                    placeholders.inMessage(
                            or(settings.message(), annotation.message()), "the message of " + place.description()));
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

    private Limit limitOf(RateLimiter annotation, LimitSettings settings, String where) {
        Limit limit = sizeOf(annotation, settings, where)
                .shadow(or(settings.shadow(), annotation.shadow()))
                .resetOnSuccess(or(settings.resetOnSuccess(), annotation.resetOnSuccess()))
                .failuresOnly(or(settings.failuresOnly(), annotation.failuresOnly()))
                .successesOnly(or(settings.successesOnly(), annotation.successesOnly()))
                .ignoring(exceptionsAmong(or(settings.ignoring(), List.of(annotation.ignoring()))))
                .prefetch(or(settings.prefetch(), annotation.prefetch()));
        if (!limit.ignoredExceptions().isEmpty() && !limit.failuresOnly()) {
            throw new IllegalArgumentException("ignoring needs failuresOnly, since it says what is no failure");
        }
        if (!limit.ignoredExceptions().isEmpty() && !settings.paths().isEmpty()) {
            throw new IllegalArgumentException("ignoring does not go with paths, since a path limit sees the response"
                    + " and not the exception; put @RateLimiter on the method");
        }
        String lockFor = settings.lockFor() == null
                ? placeholders.inText(annotation.lockFor(), "the lockFor of " + where)
                : settings.lockFor().toString();
        if (!lockFor.isBlank()) {
            limit = limit.lockFor(Durations.read("The lockFor of " + where, lockFor));
        }
        return Optional.ofNullable(settings.onStoreFailure())
                .or(() -> policyIn(annotation.onStoreFailure()))
                .map(limit::onStoreFailure)
                .orElse(limit);
    }

    private static List<Class<? extends Throwable>> exceptionsAmong(List<Class<?>> ignoring) {
        List<Class<? extends Throwable>> exceptions = new ArrayList<>();
        for (Class<?> type : ignoring) {
            if (!Throwable.class.isAssignableFrom(type)) {
                throw new IllegalArgumentException("ignoring has " + type.getName() + ", which is no exception");
            }
            exceptions.add(type.asSubclass(Throwable.class));
        }
        return exceptions;
    }

    /** The attribute is an array only so that it can be left out. */
    static Optional<OnStoreFailure> policyIn(OnStoreFailure[] attribute) {
        if (attribute.length > 1) {
            throw new IllegalArgumentException("onStoreFailure takes one value");
        }
        return Arrays.stream(attribute).findFirst();
    }

    private static long given(String what, long number) {
        if (number == RateLimiter.UNSET) {
            throw new IllegalArgumentException("it has no " + what);
        }
        return number;
    }

    /** The setting {@code resets-each} replaces the annotation's rate and period, which no setting could take away. */
    private Limit sizeOf(RateLimiter annotation, LimitSettings settings, String where) {
        long capacity = given("capacity", or(settings.capacity(), annotation.capacity()));
        String resetsEach = settings.resetsEach() == null
                ? placeholders
                        .inText(annotation.resetsEach(), "the resetsEach of " + where)
                        .strip()
                : settings.resetsEach().name();
        if (resetsEach.isEmpty()) {
            return Limit.of(
                    capacity,
                    given("rate", or(settings.rate(), annotation.rate())),
                    Objects.requireNonNullElseGet(
                            settings.period(),
                            () -> placeholders.inDuration(annotation.period(), "the period of " + where)));
        }
        RateLimiter annotated = settings.resetsEach() == null ? annotation : DEFAULTS;
        boolean hasRate = settings.rate() != null || annotated.rate() != RateLimiter.UNSET;
        if (hasRate || settings.period() != null || !annotated.period().equals(DEFAULTS.period())) {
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
