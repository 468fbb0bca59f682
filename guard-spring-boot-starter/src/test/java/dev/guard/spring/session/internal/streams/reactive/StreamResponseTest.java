package dev.guard.spring.session.internal.streams.reactive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.guard.Refusal;
import dev.guard.session.GuardUser;
import dev.guard.session.SessionWatch;
import dev.guard.session.internal.StoredSessions;
import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.session.internal.streams.SessionStreams;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.MediaType;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import org.springframework.mock.web.server.MockServerWebExchange;
import reactor.core.publisher.Flux;

class StreamResponseTest {
    /** A gateway ends its response, and frees its connection to the service, only once that body is cancelled. */
    @Test
    void theBodyIsCancelledEvenIfTheSessionEndsBeforeTheStreamBegins() {
        StoredSessions sessions = mock();
        when(sessions.watchStream(any(), any())).thenAnswer(call -> {
            call.<Consumer<Refusal>>getArgument(1).accept(Refusal.SESSION_REVOKED);
            return (SessionWatch) () -> {};
        });
        GuardUser user = mock();
        when(user.sessionId()).thenReturn("s".repeat(22));
        MockServerWebExchange exchange = MockServerWebExchange.from(MockServerHttpRequest.get("/events"));
        exchange.getAttributes().put(ExchangeView.USER_ATTRIBUTE, user);
        exchange.getResponse().getHeaders().setContentType(MediaType.TEXT_EVENT_STREAM);
        AtomicBoolean cancelled = new AtomicBoolean();

        StreamResponse.of(exchange, new SessionStreams(() -> sessions, Duration.ofSeconds(15)))
                .writeWith(Flux.<DataBuffer>never().doOnCancel(() -> cancelled.set(true)))
                .block(Duration.ofMinutes(1));

        assertThat(cancelled).isTrue();
    }
}
