package dev.guard.spring.web.internal.reactive;

import dev.guard.GuardException;
import dev.guard.spring.internal.reactive.Dispatchers;
import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.internal.reactive.HeaderAccess;
import dev.guard.spring.internal.reactive.RefusalAnswers;
import dev.guard.spring.web.ReactiveRefusalFormat;
import dev.guard.spring.web.RefusalMessages;
import dev.guard.spring.web.internal.RefusalHeaders;
import dev.guard.spring.web.internal.ServiceCalls;
import dev.guard.spring.web.internal.WrappedRefusals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.ResolvableType;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Writes a refusal: through the application's {@code @ExceptionHandler} for it if there is one, else in the format. As a
 * {@link WebExceptionHandler} it also answers what the application's own filters refuse.
 */
public final class RefusalResponder implements RefusalAnswers, WebExceptionHandler, Ordered {

    private static final Logger log = LoggerFactory.getLogger(RefusalResponder.class);
    private static final Duration WAIT_FOR_A_BODY = Duration.ofSeconds(5);

    private final ReactiveRefusalFormat format;
    private final Wordings wordings;
    private final ExceptionHandlers handlers;
    private final ServiceCalls services;
    private final Supplier<List<HttpMessageWriter<?>>> writers;

    public RefusalResponder(
            ReactiveRefusalFormat format,
            RefusalMessages wording,
            ApplicationContext context,
            Dispatchers dispatchers) {
        this.format = format;
        this.wordings = new Wordings(wording);
        this.handlers = new ExceptionHandlers(context, dispatchers);
        this.services = new ServiceCalls(context);
        this.writers = SingletonSupplier.of(() -> context.getBeanProvider(ServerCodecConfigurer.class)
                .getIfUnique(ServerCodecConfigurer::create)
                .getWriters())::obtain;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 100;
    }

    @Override
    public Mono<Void> handle(ServerWebExchange exchange, Throwable error) {
        return answer(exchange, error);
    }

    @Override
    public boolean isRefusal(Throwable error) {
        return WrappedRefusals.in(error) != null;
    }

    /** Once the response has begun, the refusal passes as an error, so that the client sees a broken stream and no whole one. */
    @Override
    public Mono<Void> answer(ServerWebExchange exchange, Throwable error) {
        GuardException refusal = WrappedRefusals.in(error);
        ServerHttpResponse response = exchange.getResponse();
        if (refusal == null || response.isCommitted()) {
            return Mono.error(error);
        }
        ExchangeView.of(exchange).response().markFailed(error);
        prepare(response, refusal);
        ServiceCalls.logIfAFault(refusal, exchange.getRequest().getPath().value());
        if (ServiceCalls.isOne(exchange.getRequest().getHeaders()::getFirst)) {
            return answerAService(
                    exchange, services.shownTo(exchange.getRequest().getHeaders()::getFirst, refusal));
        }
        Mono<Void> formatted = Mono.defer(() -> wordings.of(refusal, exchange))
                .flatMap(message -> send(format.format(refusal, message, exchange), response));
        return handlers.handle(exchange, refusal)
                .map(own -> own.onErrorResume(failure -> !response.isCommitted(), failure -> {
                    // As in Spring MVC, a handler that throws the refusal again leaves it to the format.
                    if (!failure.equals(refusal)) {
                        log.warn("The @ExceptionHandler for the refusal {} failed", refusal.code(), failure);
                    }
                    prepare(response, refusal);
                    return formatted;
                }))
                .orElse(formatted);
    }

    @Override
    public boolean hasItsOwnHandler(ServerWebExchange exchange, Throwable error) {
        return handlers.catchRefusedCall(exchange, error);
    }

    private Mono<Void> answerAService(ServerWebExchange exchange, GuardException refusal) {
        ServerHttpRequest request = exchange.getRequest();
        HttpHeaders headers = request.getHeaders();
        Flux<DataBuffer> unread = services.waitsForTheBody(headers::getFirst, headers.getContentLength())
                ? request.getBody()
                : Flux.empty();
        return unread.doOnNext(DataBufferUtils::release)
                .take(WAIT_FOR_A_BODY)
                .onErrorComplete() // The handler has had the body, or the caller has gone.
                .then(Mono.defer(() -> wordings.of(refusal, exchange)))
                .map(message -> ServiceCalls.answer(
                        headers::getFirst, refusal, message, request.getPath().value()))
                .flatMap(answer -> send(answer, exchange.getResponse()));
    }

    /** Clears what the handler had begun, and sets the headers that the status calls for. */
    private static void prepare(ServerHttpResponse response, GuardException refusal) {
        HttpHeaders headers = response.getHeaders();
        response.setStatusCode(HttpStatus.OK);
        List<String> abandoned = new ArrayList<>();
        headers.forEach((name, values) -> {
            if (!RefusalHeaders.belongsOn(refusal, name, values)) {
                abandoned.add(name);
            }
        });
        abandoned.forEach(name -> HeaderAccess.remove(headers, name));
        RefusalHeaders.addMissing(
                refusal, name -> HeaderAccess.lines(headers, name), (name, value) -> put(headers, name, value));
    }

    private static void put(HttpHeaders headers, String name, String value) {
        if (RefusalHeaders.isSingle(name)) {
            headers.set(name, value);
        } else {
            headers.add(name, value);
        }
    }

    private Mono<Void> send(ResponseEntity<?> entity, ServerHttpResponse response) {
        HttpHeaders headers = response.getHeaders();
        response.setStatusCode(entity.getStatusCode());
        entity.getHeaders().forEach((name, values) -> values.forEach(value -> put(headers, name, value)));
        Object body = entity.getBody();
        if (body == null) {
            return response.setComplete();
        }
        MediaType type = RefusalHeaders.contentTypeOf(entity);
        headers.setContentType(type);
        ResolvableType bodyType = ResolvableType.forInstance(body);
        return writerFor(bodyType, type).write(Mono.just(body), bodyType, type, response, Map.of());
    }

    @SuppressWarnings("unchecked") // canWrite has accepted the body's class
    private HttpMessageWriter<Object> writerFor(ResolvableType body, MediaType type) {
        MediaType asked = RefusalHeaders.toAskWritersFor(type);
        return (HttpMessageWriter<Object>) writers.get().stream()
                .filter(writer -> writer.canWrite(body, asked))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No HttpMessageWriter writes " + body + " as " + type));
    }
}
