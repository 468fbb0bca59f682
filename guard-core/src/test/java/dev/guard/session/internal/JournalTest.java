package dev.guard.session.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.internal.support.Observer;
import dev.guard.session.internal.Change.Kind;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JournalTest {
    private static final long STAMP = 1_800_000_000_000_000L;
    private static final Change BAN = Change.banned("guard:s::ann", "*", STAMP, RandomIds.next(), STAMP / 1000);

    private final AtomicLong nanoTime = new AtomicLong();
    private final Map<String, Integer> dropped = new HashMap<>();
    private final Journal journal = new Journal(
            new Observer() {
                @Override
                public void journalDropped(String kind) {
                    dropped.merge(kind, 1, Integer::sum);
                }
            },
            nanoTime::get);

    private void add(Change change) {
        journal.add(change, null);
    }

    private List<Change> after(long position) {
        return journal.after(position).stream().map(entry -> entry.change).toList();
    }

    private void add(int count, IntFunction<Change> change) {
        for (int i = 0; i < count; i++) {
            add(change.apply(i));
        }
    }

    @Test
    void aMillionReplacingLoginsByOneUserAreOneChangeAndPushOutNoBan() {
        add(BAN);

        add(1_000_000, i -> Change.replaced(BAN.key(), "*", STAMP + i, ""));

        assertThat(after(0)).containsExactly(BAN, Change.replaced(BAN.key(), "*", STAMP + 999_999, ""));
        assertThat(dropped).isEmpty();
    }

    @Test
    void aUserWhoInventsDevicesAndLogsOutWithoutEndPushesOutOnlyTheirOwnLesserChanges() {
        Change othersLogin = Change.replaced("guard:s::bob", "*", STAMP, "");
        add(othersLogin);
        add(BAN);

        add(1000, i -> Change.replaced(BAN.key(), "*", STAMP + i, "device " + i));
        add(1000, i -> Change.closed(BAN.key(), "session " + i, "e"));

        assertThat(after(0))
                .hasSize(1 + Journal.MAX_PER_USER)
                .startsWith(othersLogin, BAN)
                .endsWith(Change.closed(BAN.key(), "session 999", "e"));
        assertThat(dropped).isEqualTo(Map.of("replacement", 1000, "logout", 1000 - (Journal.MAX_PER_USER - 1)));
    }

    @Test
    void aUserWhoRevokesTheirOwnSessionsWithoutEndPushesOutNeitherTheirKickNorTheirRoles() {
        Change kick = Change.kicked(BAN.key(), "*", STAMP, "");
        Change roles = Change.roles(BAN.key(), "*", STAMP + 1, RandomIds.next(), "");
        add(kick);
        add(roles);

        add(1000, i -> Change.closed(BAN.key(), "session " + i, "k"));

        assertThat(after(0)).hasSize(Journal.MAX_PER_USER).startsWith(kick, roles);
    }

    @ParameterizedTest
    @EnumSource(names = {"REPLACEMENT", "DATA", "LOGOUT", "ROLES"})
    void aFloodFromManyUsersStaysWithinTheStatedHeapAndPushesOutNoBan(Kind kind) {
        add(BAN);
        long before = usedHeap();

        add(100_000, i -> switch (kind) {
            case REPLACEMENT -> Change.replaced("guard:s::" + i, "*", STAMP + i, "");
            case DATA -> Change.data("guard:s::" + i, "*", STAMP + i, RandomIds.next(), ";" + i, "v".repeat(500));
            case LOGOUT -> Change.closed("guard:s::" + i, RandomIds.next(), "e");
            default -> Change.roles("guard:s::" + i, "*", STAMP + i, RandomIds.next(), "r" + i);
        });

        assertThat(usedHeap() - before).isLessThan(Journal.MAX_BYTES);
        assertThat(after(0).get(0)).isEqualTo(BAN);
        assertThat(dropped.values()).containsExactly(100_001 - (int) journal.size());
    }

    private static long usedHeap() {
        var memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }

    @Test
    void ofTwoChangesThatAreAddedOutOfOrderTheLaterIsKeptAtTheNewPosition() {
        Change unban = Change.banned(BAN.key(), "*", STAMP + 1, RandomIds.next(), 0);
        add(unban);
        long between = journal.position();
        add(BAN);

        assertThat(after(between)).containsExactly(unban);
        assertThat(after(journal.position())).isEmpty();
    }

    @Test
    void aChangeIsForgottenAfterSixHoursAndThatIsNoDrop() {
        add(BAN);
        nanoTime.addAndGet(Journal.LIFE.toNanos());
        assertThat(after(0)).containsExactly(BAN);

        nanoTime.incrementAndGet();

        assertThat(after(0)).isEmpty();
        assertThat(journal.bytes()).isZero();
        assertThat(dropped).isEmpty();
    }
}
