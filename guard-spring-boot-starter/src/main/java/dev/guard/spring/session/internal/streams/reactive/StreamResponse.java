package dev.guard.spring.session.internal.streams.reactive;

import dev.guard.Refusal;
import dev.guard.session.GuardUser;
import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.session.internal.streams.Events;
import dev.guard.spring.session.internal.streams.OpenStream;
import dev.guard.spring.session.internal.streams.SessionStreams;
import dev.guard.spring.session.internal.streams.StreamKind;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ZeroCopyHttpOutputMessage;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Ends the body of a logged-in user's stream with their session, and adds the heartbeat. Any other body passes as it is. */
class StreamResponse extends ServerHttpResponseDecorator {
    /** Stands for a heartbeat among the application's own pieces of a body. */
    private static final Object BEAT = new Object();

    private final ServerWebExchange exchange;
    private final SessionStreams streams;

    private StreamResponse(ServerWebExchange exchange, SessionStreams streams) {
        super(exchange.getResponse());
        this.exchange = exchange;
        this.streams = streams;
    }

    static StreamResponse of(ServerWebExchange exchange, SessionStreams streams) {
        return exchange.getResponse() instanceof ZeroCopyHttpOutputMessage
                ? new SendingFiles(exchange, streams)
                : new StreamResponse(exchange, streams);
    }

    @Override
    public Mono<Void> writeWith(Publisher<? extends DataBuffer> body) {
        StreamKind kind = body instanceof Mono ? null : kind();
        if (kind == null) {
            return super.writeWith(body);
        }
        return stream(
                kind,
                body,
                (pieces, events) -> super.writeWith(pieces.<DataBuffer>handle((piece, next) -> {
                            if (piece instanceof DataBuffer buffer) {
                                note(buffer, events);
                                next.next(buffer);
                            } else if (events.isBetweenEvents()) {
                                next.next(heartbeat());
                            }
                        })
                        .doOnDiscard(DataBuffer.class, DataBufferUtils::release)));
    }

    /** The server writes one group after another, so the place of a heartbeat is judged only when its turn has come. */
    @Override
    public Mono<Void> writeAndFlushWith(Publisher<? extends Publisher<? extends DataBuffer>> body) {
        StreamKind kind = kind();
        if (kind == null) {
            return super.writeAndFlushWith(body);
        }
        return stream(
                kind,
                body,
                (groups, events) -> super.writeAndFlushWith(groups.map(group -> {
                    if (group instanceof Mono<?> one) {
                        return one.cast(DataBuffer.class).doOnNext(buffer -> note(buffer, events));
                    }
                    return group instanceof Publisher<?> several
                            ? Flux.from(several).cast(DataBuffer.class).doOnNext(buffer -> note(buffer, events))
                            : Mono.defer(
                                    () -> events.isBetweenEvents() ? Mono.just(heartbeat()) : Mono.<DataBuffer>empty());
                })));
    }

    /** By the headers that are set so far. */
    boolean isStream() {
        return kind() != null;
    }

    private @Nullable StreamKind kind() {
        StreamKind kind = StreamKind.ofType(getHeaders().getFirst(HttpHeaders.CONTENT_TYPE));
        return kind == null || user() == null || StreamKind.isDownload(getHeaders()::getFirst) ? null : kind;
    }

    private @Nullable GuardUser user() {
        return SessionStreams.userIn(exchange.getAttribute(ExchangeView.USER_ATTRIBUTE));
    }

    private Mono<Void> stream(StreamKind kind, Publisher<?> body, BiFunction<Flux<Object>, Events, Mono<Void>> write) {
        return Mono.defer(() -> {
            Events events = new Events(kind);
            Sinks.One<Refusal> ended = Sinks.one();
            Sinks.Many<Object> beats = Sinks.many().multicast().directBestEffort();
            OpenStream open = streams.open(Objects.requireNonNull(user()), null, why -> {
                var unused = ended.tryEmitValue(why);
            });
            // Before the merge, which would not subscribe to the body if the session has ended by then. A gateway keeps
            // its response open until the body is cancelled.
            Flux<Object> pieces = Flux.<Object>from(body).takeUntilOther(ended.asMono());
            if (kind.takesHeartbeats(getHeaders()::getFirst)) {
                Sinks.Empty<Void> complete = Sinks.empty();
                pieces = Flux.merge(
                        1,
                        beats.asFlux().takeUntilOther(complete.asMono()),
                        pieces.doOnComplete(complete::tryEmitEmpty));
                open.sendHeartbeats(events, () -> {
                    var unused = beats.tryEmitNext(BEAT);
                });
            }
            return write.apply(pieces, events)
                    .or(ended.asMono().then(StuckClients.dropLater(exchange)))
                    .doFinally(signal -> open.close());
        });
    }

    private static void note(DataBuffer buffer, Events events) {
        events.wrote(buffer.readableByteCount(), index -> buffer.getByte(buffer.readPosition() + index));
    }

    private DataBuffer heartbeat() {
        return bufferFactory().wrap(Events.HEARTBEAT.getBytes(StandardCharsets.US_ASCII));
    }

    /** WebFlux has the kernel send a file only if the response is of this type. */
    private static final class SendingFiles extends StreamResponse implements ZeroCopyHttpOutputMessage {
        SendingFiles(ServerWebExchange exchange, SessionStreams streams) {
            super(exchange, streams);
        }

        @Override
        public Mono<Void> writeWith(Path file, long position, long count) {
            return ((ZeroCopyHttpOutputMessage) getDelegate()).writeWith(file, position, count);
        }
    }
}
