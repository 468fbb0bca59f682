/**
 * Every rule of a sale. This package and those below it are outside the compatibility promise.
 *
 * <p>Each of these builds on the ones before it, and this package has what they share:
 *
 * <ul>
 *   <li>{@code hold}: the filter in Redis or memory, with its snapshots and holds
 *   <li>{@code room}: the lines of waiting rooms, which decide who gets a hold
 *   <li>{@code sale}: acquiring, confirming and refunding, over the ledger in SQL
 *   <li>{@code reservation}: sales that have a deadline to pay
 * </ul>
 *
 * <h2>The protocol</h2>
 *
 * <p>A gate lives in two places. The {@code Ledger} is SQL, and it alone decides what is sold.
 * The {@code HoldStore} is Redis or memory, and it only keeps buyers who cannot succeed away from SQL. It has a
 * <i>snapshot</i> of the gate's row, the <i>holds</i> of the buyers who are on their way, and a short record for each
 * recent member.
 *
 * <ol>
 *   <li><b>Acquire.</b> The store checks the sale's window, the member's cooldown and limit, and that the snapshot has
 *       enough tokens that nobody holds. It then adds a hold with a deadline, and the buyer gets a <i>permit</i>. This
 *       step uses no SQL.
 *   <li><b>Refresh.</b> A snapshot is fresh for one second. The first buyer who finds it stale gets a <i>lease</i>: the
 *       right to read the row and store it. Other buyers use the stale snapshot for one more second, and after that they
 *       wait. A lease ends after a second, so that another buyer takes over if its owner dies. The read takes no
 *       lock, so it may be out of date. If it looks older than the stored snapshot, it is repeated with a lock.
 *   <li><b>Confirm.</b> The ledger locks the gate's row, applies {@code Sale}, writes a
 *       <i>claim</i> under the permit's id and takes the tokens, all in one transaction. The id is the claim's primary
 *       key, so a repeated confirm sells nothing more. A confirm needs no hold: a permit whose hold is gone is sold if
 *       it still fits.
 *   <li><b>Sync.</b> When the transaction has ended, the node sends the row to the store and drops the hold. If this
 *       message is lost, the snapshot goes stale and the hold expires. So nothing retries it, and nothing repairs the
 *       store.
 *   <li><b>Release or refund.</b> A release only drops the hold. A refund locks the row, applies {@code Refund}, and marks the claim, which one caller only can do.
 * </ol>
 *
 * <p>Syncs can arrive out of order, so the store keeps the snapshot with the higher <i>version</i>. Every change to the
 * row raises the version. A reset starts a new <i>epoch</i>, in which older permits, holds and claims count for nothing.
 * Epochs are random and have no order: when two differ, the store believes the writer who began the epoch, or else has
 * the row read again.
 *
 * <p>Under a member limit, a sync also carries the member's count, which the store keeps for five minutes. A lost
 * sync may have been a refund. So when the store finds that it has missed a version, it stops trusting older
 * counts.
 *
 * <p>A wrong store therefore never oversells. If it shows too few tokens, buyers retry until the next refresh. If it
 * shows too many, SQL refuses the surplus at step 3.
 *
 * <p>At a gate with a waiting room, a line decides who gets the hold of step 1. {@code Rooms}
 * explains that.
 *
 * <h2>Pending claims</h2>
 *
 * <p>If step 3 runs in each order's transaction, the orders take the row's lock one after the other. So at a crowded
 * gate, {@code @SeckillGate} takes the row out of those transactions:
 *
 * <ol>
 *   <li>Before the transaction begins, one shared commit confirms many buyers. Beside each claim it writes a
 *       <i>pending row</i>, whose deadline is a hold time away. Their holds are dropped.
 *   <li>The last statement of the order's transaction deletes its own pending row, which makes the claim a sale. If
 *       the row is gone, the order confirms in the usual way.
 *   <li>After a rollback, the node deletes the pending row and, in the same transaction, erases the claim and returns
 *       its tokens. If the node dies, any node's sweep does that after the deadline.
 * </ol>
 *
 * <p>Only one transaction can delete the pending row, so a claim becomes a sale or is erased, never both. That also
 * settles a commit whose answer was lost, and it makes a sweep that comes too early harmless. Pending rows are locked
 * before the gate's row, apart from a repeated confirm and a reset, which the database may have to retry.
 *
 * <p>The gate's row counts a pending claim as sold, which is the safe side.
 * {@code Shortages} and the reports add those tokens back, so that buyers and operators see a hold.
 *
 * <h2>Reservations and carts</h2>
 *
 * <p>A reservation is an ordinary claim and a row with a deadline, in the table of the pending rows. An order with a
 * pending claim turns its pending row into that row. A payment, a cancellation and the sweep each lock the row first, and
 * only the one that finds it unpaid changes it, to paid or to cancelled. A cancellation calls the application's handler
 * and refunds the claims in that same transaction, so all three happen together or not at all.
 *
 * <p>The order of the locks is the reservation's row, the application's rows, and the gates by their keys. A payment
 * therefore locks no gate and no claim, and a refund, which comes after the application's rows, leaves the reservation's
 * row alone. So a payment also has to check that the claims still stand.
 *
 * <p>A cart is one permit for each gate, confirmed in one transaction. Each permit has a row, and the first one's is
 * the row that everyone competes for.
 */
@NullMarked
package dev.guard.gate.internal;

import org.jspecify.annotations.NullMarked;
