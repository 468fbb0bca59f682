package dev.guard.spring.ratelimit.internal.reactive;

import dev.guard.spring.internal.expression.UnreadArguments;
import dev.guard.spring.internal.reactive.ExchangeView;
import dev.guard.spring.internal.request.ContentDigest;
import dev.guard.spring.ratelimit.internal.DuplicateInput;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.http.codec.multipart.FormFieldPart;
import org.springframework.http.codec.multipart.Part;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * What an exchange has for its handler. It is noted while WebFlux reads it for the arguments, so nothing is left to wait for
 * when the method is called, and a body that the method reads by itself is still there.
 */
final class ReactiveDuplicateInput extends DuplicateInput {

    private final ServerWebExchange exchange;
    private final Mono<MultiValueMap<String, Part>> hashedParts;
    private volatile @Nullable String body;
    private volatile Map<String, List<String>> formData = Map.of();
    private volatile Map<String, List<Object>> parts = Map.of();

    ReactiveDuplicateInput(HandlerMethod handler, ServerWebExchange exchange, Predicate<MethodParameter> forms) {
        super(handler, forms);
        this.exchange = exchange;
        this.hashedParts = exchange.getMultipartData().delayUntil(this::hash).cache();
    }

    boolean isFor(Object other) {
        return handler.equals(other);
    }

    /**
     * WebFlux would read the parts of a {@code Mono<FilePart>} only once the method has been called. A failure is
     * kept, and reaches the application when WebFlux asks for the parts.
     */
    Mono<Void> readLateParts() {
        return Arrays.stream(handler.getMethodParameters()).anyMatch(UnreadArguments::isPart)
                ? hashedParts.then().onErrorComplete()
                : Mono.empty();
    }

    ServerWebExchange watching(ServerWebExchange original) {
        ServerHttpRequest request = new ServerHttpRequestDecorator(original.getRequest()) {
            @Override
            public Flux<DataBuffer> getBody() {
                Flux<DataBuffer> buffers = super.getBody();
                return Flux.defer(() -> {
                    ContentDigest digest = new ContentDigest();
                    return buffers.doOnNext(buffer -> add(digest, buffer)).doOnComplete(() -> body = digest.finish());
                });
            }
        };
        return new ServerWebExchangeDecorator(original) {
            @Override
            public ServerHttpRequest getRequest() {
                return request;
            }

            @Override
            public Mono<MultiValueMap<String, String>> getFormData() {
                return super.getFormData().doOnNext(read -> formData = read);
            }

            @Override
            public Mono<MultiValueMap<String, Part>> getMultipartData() {
                return hashedParts;
            }
        };
    }

    /** WebFlux has stored each part, a large one in a file, and gives its content to every subscriber. */
    private Mono<?> hash(MultiValueMap<String, Part> stored) {
        MultiValueMap<String, Object> hashed = new LinkedMultiValueMap<>();
        return Flux.fromIterable(stored.entrySet())
                .concatMap(named -> Flux.fromIterable(named.getValue())
                        .concatMap(ReactiveDuplicateInput::contentOf)
                        .doOnNext(content -> hashed.add(named.getKey(), content)))
                .then(Mono.fromRunnable(() -> parts = hashed));
    }

    private static Mono<Object> contentOf(Part part) {
        if (part instanceof FormFieldPart field) {
            return Mono.just(field.value());
        }
        return part.content()
                .collect(ContentDigest::new, (digest, buffer) -> {
                    add(digest, buffer);
                    DataBufferUtils.release(buffer);
                })
                .map(digest -> List.of(part instanceof FilePart file ? file.filename() : "", digest.finish()));
    }

    /** The buffer's position stays where it is, for the decoder. */
    private static void add(ContentDigest digest, DataBuffer buffer) {
        try (DataBuffer.ByteBufferIterator pieces = buffer.readableByteBuffers()) {
            pieces.forEachRemaining(digest::add);
        }
    }

    @Override
    protected Map<String, String> pathVariables() {
        return exchange.getAttributeOrDefault(HandlerMapping.URI_TEMPLATE_VARIABLES_ATTRIBUTE, Map.of());
    }

    @Override
    protected @Nullable Object contentOf(MethodParameter parameter) {
        if (UnreadArguments.isBody(parameter)) {
            return body;
        } else if (!UnreadArguments.isPart(parameter)) {
            return null;
        }
        RequestPart named = parameter.getParameterAnnotation(RequestPart.class);
        return parts.getOrDefault(nameOf(parameter, named == null ? "" : named.name()), List.of());
    }

    @Override
    protected List<String> parameterValues(String name) {
        return exchange.getRequest().getQueryParams().getOrDefault(name, List.of());
    }

    @Override
    protected MultiValueMap<String, Object> fields() {
        MultiValueMap<String, Object> fields = new LinkedMultiValueMap<>();
        exchange.getRequest().getQueryParams().forEach(fields::addAll);
        formData.forEach(fields::addAll);
        parts.forEach(fields::addAll);
        return fields;
    }

    @Override
    protected Map<String, String> headers() {
        return ExchangeView.of(exchange).headers();
    }
}
