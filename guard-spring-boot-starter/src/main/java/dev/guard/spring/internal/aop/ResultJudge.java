package dev.guard.spring.internal.aop;

import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.aop.Ending.Kind;
import dev.guard.spring.internal.aop.reactive.WebFluxResults;
import dev.guard.spring.internal.request.Answer;
import dev.guard.spring.internal.servlet.MvcResults;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.http.HttpEntity;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.ErrorResponse;

/** Tells whether a result reports a failure, by its status and by the application's {@code FailureDetector}. */
public final class ResultJudge {
    public static final String BEAN = "guardResultJudge";

    static final boolean WEB = isPresent("org.springframework.http.ResponseEntity");
    static final boolean MVC = isPresent("org.springframework.web.servlet.DispatcherServlet");
    private static final boolean WEBFLUX = isPresent("org.springframework.web.reactive.DispatcherHandler");

    private final Supplier<Optional<Predicate<Object>>> detector;
    private final boolean inTestSlice;
    private final Set<Class<?>> brokeTheDetector = ConcurrentHashMap.newKeySet();

    /** @param detector asked once, on first use, since the application's bean may depend on any other */
    public ResultJudge(Supplier<Optional<Predicate<Object>>> detector, boolean inTestSlice) {
        this.detector = SingletonSupplier.of(detector);
        this.inTestSlice = inTestSlice;
    }

    public static ResultJudge of(BeanFactory beans) {
        return beans.getBean(BEAN, ResultJudge.class);
    }

    static boolean isPresent(String className) {
        return ClassUtils.isPresent(className, ResultJudge.class.getClassLoader());
    }

    /**
     * Judges a result that does not end later.
     *
     * @param responseStatus what the method may have set on the response itself
     * @param methodIs tests the method that gave the result, and the class of its bean
     */
    Ending judge(
            @Nullable Object result,
            int responseStatus,
            Interest interest,
            Predicate<BiPredicate<Method, Class<?>>> methodIs) {
        Answer answer = read(result);
        int status = Math.max(answer.status(), responseStatus);
        Object content = answer.content();
        if (Answer.isError(status)) {
            return Ending.of(Kind.FAILED);
        } else if (interest == Interest.ADMISSION) {
            return Ending.of(Kind.RETURNED);
        } else if (content != null && ResultShapes.isKotlinFailure(content)) {
            return Ending.of(Kind.REPORTED_FAILURE);
        } else if (content != null && detector.get().isPresent()) {
            Kind verdict = askDetector(content);
            // A detector that was written for one envelope passes any other, and must not open a lock by that.
            boolean overlooked =
                    verdict == Kind.PASSED && interest == Interest.SUCCESS && ResultShapes.hasCode500(content);
            return Ending.of(overlooked ? Kind.IN_DOUBT : verdict);
        }
        boolean nothing = status == Answer.OK && (result == null || (result instanceof Optional && content == null));
        boolean unreadable = interest == Interest.SUCCESS
                && (Answer.isRedirect(status)
                        || answer.mayHideAFailure()
                        || (content != null && ResultShapes.mayReportAFailure(content))
                        || (result instanceof CharSequence && methodIs.test(ResultShapes::namesViews))
                        || (nothing && methodIs.test(ResultShapes::promisesAValue)));
        return Ending.of(unreadable ? Kind.UNREADABLE : Kind.RETURNED);
    }

    private static Answer read(@Nullable Object result) {
        if (result instanceof Optional<?> optional) {
            return read(optional.orElse(null));
        } else if (WEB && result instanceof HttpEntity<?> entity) {
            int status = entity instanceof ResponseEntity<?> response
                    ? response.getStatusCode().value()
                    : Answer.OK;
            return new Answer(status, entity.getBody());
        } else if (WEB && (result instanceof ProblemDetail || result instanceof ErrorResponse)) {
            return new Answer(400, result);
        }
        Answer answer = MVC ? MvcResults.read(result) : null;
        if (answer == null && WEBFLUX) {
            answer = WebFluxResults.read(result);
        }
        return answer == null ? new Answer(Answer.OK, result) : answer;
    }

    /** The caller gets the result whatever the detector does. */
    private Kind askDetector(Object content) {
        try {
            return detector.get().orElseThrow().test(content) ? Kind.REPORTED_FAILURE : Kind.PASSED;
        } catch (Throwable bug) {
            if (brokeTheDetector.add(content.getClass())) {
                LoggerFactory.getLogger(ResultJudge.class)
                        .error(
                                "The FailureDetector threw on a {}. Each such call is in doubt: a guess is counted, a"
                                        + " token stays sold and a duplicate is refused.",
                                content.getClass().getName(),
                                bug);
            }
            return Kind.IN_DOUBT;
        }
    }

    /**
     * For start-up.
     *
     * @throws SetupException if a method's result cannot tell when its work ends
     */
    public static void requireVisibleEnd(Method method, String where) {
        Class<?> type = method.getReturnType();
        if (Future.class.isAssignableFrom(type) && !CompletionStage.class.isAssignableFrom(type)) {
            throw new SetupException(
                    where + " cannot tell whether a " + type.getSimpleName() + " fails, or when it ends.",
                    "Return the result itself, or a CompletableFuture.");
        }
        Coroutines.requireVisibleEnd(method, where);
    }

    /**
     * For start-up. A test slice passes, since it leaves out the configuration that has the detector.
     *
     * @throws SetupException if a method declares a result that only a detector can read, and there is none
     */
    public void requireReadableResult(Method method, Class<?> beanClass, String where, Interest interest) {
        if (interest == Interest.ADMISSION || inTestSlice || detector.get().isPresent()) {
            return;
        }
        Class<?> type = ResultShapes.declaredBy(method, beanClass);
        if (ResultShapes.isEnvelope(type)) {
            throw needsDetector(where, "the envelope " + type.getSimpleName(), ExampleDetectors.forEnvelope(type));
        } else if (interest != Interest.SUCCESS) {
            return;
        }
        if (ClassUtils.resolvePrimitiveIfNecessary(type) == Boolean.class) {
            throw needsDetector(where, "a boolean", ExampleDetectors.FOR_BOOLEAN);
        } else if (ResultShapes.isView(type) || (type == String.class && ResultShapes.namesViews(method, beanClass))) {
            throw needsDetector(where, "a view", ExampleDetectors.forView(type));
        }
    }

    private static SetupException needsDetector(String where, String result, String test) {
        return new SetupException(
                where + " must know whether a call has failed, but the method returns " + result
                        + ", which Guard cannot read.",
                "Add one dev.guard.spring.FailureDetector that knows all such results. For this one: @Bean FailureDetector failureDetector() {"
                        + " return result -> " + test + "; }");
    }
}
