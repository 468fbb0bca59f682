package dev.guard.spring.gate.internal;

import dev.guard.GuardException;
import dev.guard.gate.Bounds;
import dev.guard.spring.gate.internal.jdbc.LedgerDatabase;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.TestSlice;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.internal.expression.Placeholders;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Set;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.transaction.TransactionDefinition;

/** Stops start-up if a method has {@code payWithin}, but its reservations could not keep their promise. */
final class ReservationCheck {
    private static final String DS_TRANSACTIONAL = "com.baomidou.dynamic.datasource.annotation.DSTransactional";
    private static final Set<Integer> ENSURE_A_TRANSACTION = Set.of(
            TransactionDefinition.PROPAGATION_REQUIRED,
            TransactionDefinition.PROPAGATION_REQUIRES_NEW,
            TransactionDefinition.PROPAGATION_NESTED,
            TransactionDefinition.PROPAGATION_MANDATORY);

    private final ApplicationContext context;

    ReservationCheck(ApplicationContext context) {
        this.context = context;
    }

    Duration timeToPay(String text, String where) {
        Duration time = new Placeholders(context.getEnvironment()).inDuration(text, "the payWithin of " + where);
        try {
            return Bounds.fromNow("time to pay", time);
        } catch (GuardException e) {
            throw new SetupException(
                    "The payWithin of " + where + " cannot work: " + e.detail().orElseThrow() + ".",
                    "Write a duration such as 90s, 15m or PT15M. For one that differs between orders, call Reservations.reserve in the method.");
        }
    }

    void check(Method method, Class<?> beanClass, SetupMistakes mistakes) {
        String where = GatedMethod.where(method);
        // A slice has neither the application's services nor a transaction manager.
        if (TestSlice.isIn(context)) {
            return;
        }
        if (!ReservationsConfiguration.hasHandler(context)) {
            mistakes.add(
                    where + " has payWithin, but nothing would undo an order that is not paid.",
                    "Add a bean that implements ReservationHandler.");
        }
        if (!hasDsTransaction(method, beanClass) && !hasSpringTransaction(method, beanClass)) {
            mistakes.check(() -> refuseWithNoTransaction(where));
        }
    }

    void refuseWithNoTransaction(String where) {
        if (!TestSlice.isIn(context)) {
            throw new SetupException(
                    where
                            + " has payWithin, but no transaction on the ledger's database, so a crash could leave a reservation with no order.",
                    "Add @Transactional, with that database's transaction manager. To use the caller's transaction, give it propagation = MANDATORY.");
        }
    }

    private static boolean hasDsTransaction(Method method, Class<?> beanClass) {
        return AnnotationScanner.annotationsOn(method).isPresent(DS_TRANSACTIONAL)
                || MergedAnnotations.from(beanClass, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                        .isPresent(DS_TRANSACTIONAL);
    }

    private boolean hasSpringTransaction(Method method, Class<?> beanClass) {
        return DeclaredTransaction.on(method, beanClass, context)
                .anyMatch(declared -> !declared.settings().isReadOnly()
                        && ENSURE_A_TRANSACTION.contains(declared.settings().getPropagationBehavior())
                        && (declared.manager() == null
                                || !context.getBean(LedgerDatabase.class).isElsewhere(declared.manager())));
    }
}
