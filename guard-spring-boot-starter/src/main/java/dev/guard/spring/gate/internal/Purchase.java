package dev.guard.spring.gate.internal;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.gate.internal.BuyersWait;
import dev.guard.gate.internal.OrderSale;
import dev.guard.spring.gate.internal.jdbc.Transaction;
import dev.guard.spring.internal.CurrentPermit;
import dev.guard.spring.internal.aop.AsyncResults;
import dev.guard.spring.internal.aop.CallOutcome;
import dev.guard.spring.internal.aop.Coroutines;
import dev.guard.spring.internal.expression.Call;
import dev.guard.spring.internal.request.RequestView;
import java.util.Objects;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.transaction.CannotCreateTransactionException;

/**
 * One call of a {@code @SeckillGate} method, from its permit to the sale or the token's return. The permit is acquired
 * outside the method's transaction. Only inside can Guard see whether there is one, and choose the {@link Confirmation}.
 */
final class Purchase {
    private final GateServices shop;
    private final GatedMethod method;
    private final Permits goods;
    private final OrderSale sale;
    private final BuyersWait wait;
    private final CallOutcome outcome;
    private final boolean callerIsCommitting;
    private final boolean cameWithNoConnection;

    /** Gives back the call's place among the gate's transactions; null while it has none. */
    private @Nullable Runnable leaveRoom;

    /** Of the latest try; null until the call gets past the advice that begins the transaction. */
    private volatile @Nullable Confirmation payment;

    private volatile boolean workFailed;
    private volatile boolean returnedToCaller;

    /** Acquires the permit or the cart. */
    Purchase(GateServices shop, GatedMethod method, ProxyMethodInvocation call, RequestView request, BuyersWait wait) {
        this.shop = shop;
        this.wait = wait;
        this.method = method;
        this.callerIsCommitting = shop.database().isCommitting();
        this.cameWithNoConnection = shop.database().wouldTakeConnection();
        EarlierPurchases earlier = EarlierPurchases.of(call, request);
        try {
            this.goods = method.acquire(shop, new Call(call.getArguments(), request), earlier);
        } catch (GuardException refusal) {
            throw request.noteRefusal(refusal);
        }
        this.sale = goods.beginOrder();
        this.outcome = new CallOutcome(call.getMethod(), AsyncResults.ALL_BUT_FUTURES, request.response(), this::ended);
        goods.permits().forEach(permit -> earlier.add(permit, this::soldNothing));
    }

    @Nullable
    Object aroundTransaction(MethodInvocation call) throws Throwable {
        boolean returned = false;
        try {
            if (cameWithNoConnection) {
                boolean isPending = method.beginsTransaction() && sale.beforeTransaction();
                leaveRoom = shop.waits().awaitRoomForTransaction(goods.first().key(), isPending, wait.deadline());
            }
            Object result = outcome.aroundCall(call::proceed);
            returned = true;
            return result;
        } catch (Throwable failure) {
            throw explained(failure);
        } finally {
            leaveRoom();
            sale.end();
            if (payment == null) {
                goods.release();
            } else {
                payment.callEnded(returned && !workFailed);
            }
            returnedToCaller = true;
        }
    }

    /** For a result that ends later, this runs long after the call, on any thread that may block. */
    private void ended(CallOutcome ended) {
        Throwable error = ended.errorOfTheWork();
        if (ended.wasTurnedAway()) {
            goods.endCooldown();
        } else if (error != null && payment != null) {
            workFailed = true;
            if (!method.spendsOn(error)) {
                withinAWait(payment::workFailed);
            }
        }
    }

    private void withinAWait(Runnable refund) {
        try (BuyersWait unused = shop.waits().begin()) {
            refund.run();
        }
    }

    private boolean soldNothing() {
        return returnedToCaller && (payment == null || payment.soldNothing());
    }

    private Throwable explained(Throwable failure) {
        if (payment == null) {
            return failure instanceof CannotCreateTransactionException ? GuardException.unavailable(failure) : failure;
        }
        // The gate's refusal matters more than an error that followed from it, such as a failed rollback.
        return Objects.requireNonNullElse(payment.refusal(), failure);
    }

    /** It runs again for each try of a retrying advice that stands between the two halves. */
    @Nullable
    Object aroundBody(ProxyMethodInvocation call) throws Throwable {
        return outcome.aroundBody(() -> tryBody(call), this::laterWorkStarts);
    }

    private @Nullable Object tryBody(ProxyMethodInvocation call) throws Throwable {
        wait.resume();
        Confirmation thisTry = startPayment();
        wait.pause();
        try (CurrentPermit current = goods.makeCurrent(this::giveBack)) {
            current.handTo((variable, value) -> Coroutines.carry(call, variable, value));
            Object result = call.proceed();
            wait.resume();
            return result;
        } catch (Throwable failure) {
            // The clock stays stopped, because a retrying advice may sleep before the next try.
            thisTry.bodyThrew(failure, method.spendsOn(failure));
            throw failure;
        }
    }

    /** A caller may subscribe to a failed {@code Mono} again. Its order would then have no token. */
    private Runnable laterWorkStarts() {
        if (workFailed && soldNothing()) {
            throw GuardException.of(
                    Refusal.GATE_CLOSED, "the token of this failed call was returned, so call the method again");
        }
        return goods.makeCurrent(this::giveBack)::close;
    }

    private void giveBack() {
        Objects.requireNonNull(payment).giveBack();
        if (returnedToCaller) {
            withinAWait(() -> shop.refunds().refund(goods));
        }
    }

    private Confirmation startPayment() {
        Transaction transaction = shop.database().transaction(wait.deadline());
        if (cameWithNoConnection) {
            method.noteTransaction(transaction);
        }
        Confirmation chosen = switch (transaction) {
            case OBSERVED -> new ConfirmationInTransaction(sale, goods, callerIsCommitting);
            case UNOBSERVED -> new ConfirmationInUnobservedTransaction(goods);
            case NONE -> {
                method.checkMayRunWithNoTransaction();
                leaveRoom();
                outcome.watchTransaction();
                yield new ConfirmationInAdvance(shop.refunds(), goods, payment);
            }
        };
        payment = chosen;
        chosen.beforeBody();
        // A node learns of an unknown transaction manager only when it writes on one of that manager's connections.
        boolean inTransactionAfterAll =
                transaction == Transaction.NONE && shop.database().transaction(wait.deadline()) != Transaction.NONE;
        return inTransactionAfterAll ? startPayment() : chosen;
    }

    private void leaveRoom() {
        if (leaveRoom != null) {
            leaveRoom.run();
            leaveRoom = null;
        }
    }
}
