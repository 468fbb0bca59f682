package dev.guard.internal.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.internal.redis.ScriptRunner;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class WorkersTest {

    @Test
    void workPastTheBoundIsRefusedAtOnceAndTheRestIsDone() {
        Workers workers = new Workers("test");
        CompletableFuture<String> door = new CompletableFuture<>();
        List<CompletableFuture<String>> admitted =
                Stream.generate(() -> workers.submit(door::join)).limit(10_000).toList();

        CompletableFuture<String> oneMore = workers.submit(door::join);
        boolean refusedAtOnce = oneMore.isDone();
        door.complete("done");

        assertThat(refusedAtOnce).isTrue();
        assertThatThrownBy(() -> ScriptRunner.await(oneMore)).hasMessage("store_unavailable");
        assertThat(admitted).allMatch(each -> each.join().equals("done"));
    }

    @Test
    @Tag("matrix")
    void aCallThatHangsEndsAtItsDeadline() {
        CompletableFuture<String> door = new CompletableFuture<>();
        CompletableFuture<String> call = new Workers("test").call(door::join);

        assertThatThrownBy(() -> ScriptRunner.await(call)).hasMessage("store_unavailable");
        door.complete("late");
    }
}
