package dev.guard.spring.gate.internal;

import dev.guard.gate.Gates;
import dev.guard.gate.Reservations;
import dev.guard.gate.internal.reservation.LedgerReservations;
import dev.guard.gate.internal.sale.BuyersWait;
import dev.guard.gate.internal.sale.GateWaits;
import dev.guard.gate.internal.sale.LedgerGates;
import dev.guard.spring.gate.internal.jdbc.LedgerDatabase;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAttributeSource;

/**
 * What all purchases share.
 *
 * @param gates the bean, which may be a proxy or a test's mock
 * @param ownGates the gates behind that bean; null behind a mock, which then gets every sale as a confirm
 * @param ownReservations likewise, and empty behind a mock
 */
record GateServices(
        Gates gates,
        Supplier<Reservations> reservations,
        @Nullable LedgerGates ownGates,
        Supplier<Optional<LedgerReservations>> ownReservations,
        LedgerDatabase database,
        Refunds refunds,
        GateWaits waits,
        List<TransactionAttributeSource> transactionSettings) {

    /** The wait lasts {@code guard.jdbc.timeout}, or the timeout of the method's transaction if that is shorter. */
    BuyersWait beginWait(Method method, Class<?> beanClass) {
        for (TransactionAttributeSource source : transactionSettings) {
            TransactionAttribute settings = source.getTransactionAttribute(method, beanClass);
            if (settings != null && settings.getTimeout() > 0) {
                return waits.begin(Duration.ofSeconds(settings.getTimeout()));
            }
        }
        return waits.begin();
    }
}
