package dev.guard.spring.session.internal.streams.servlet;

import dev.guard.spring.session.internal.streams.StreamKind;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.codec.ServerSentEvent;
import org.springframework.util.ClassUtils;
import org.springframework.web.HttpMediaTypeNotAcceptableException;
import org.springframework.web.accept.ContentNegotiationManager;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitterReturnValueHandler;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Stands before Spring's handler of emitters and publishers, to learn of a stream that has not sent anything yet. Until it
 * does, the response has no content type.
 */
final class EmitterResults implements HandlerMethodReturnValueHandler {
    private static final boolean REACTOR =
            ClassUtils.isPresent("reactor.core.publisher.Flux", EmitterResults.class.getClassLoader());

    private final HandlerMethodReturnValueHandler springs;
    private final ReactiveAdapterRegistry adapters;
    private final ContentNegotiationManager negotiation;

    private EmitterResults(
            HandlerMethodReturnValueHandler springs,
            ReactiveAdapterRegistry adapters,
            ContentNegotiationManager negotiation) {
        this.springs = springs;
        this.adapters = adapters;
        this.negotiation = negotiation;
    }

    static void install(RequestMappingHandlerAdapter adapter, ContentNegotiationManager negotiation) {
        adapter.setReturnValueHandlers(Objects.requireNonNull(adapter.getReturnValueHandlers()).stream()
                .map(handler -> handler instanceof ResponseBodyEmitterReturnValueHandler
                        ? new EmitterResults(handler, adapter.getReactiveAdapterRegistry(), negotiation)
                        : handler)
                .toList());
    }

    @Override
    public boolean supportsReturnType(MethodParameter type) {
        return springs.supportsReturnType(type);
    }

    @Override
    public void handleReturnValue(
            @Nullable Object value, MethodParameter type, ModelAndViewContainer view, NativeWebRequest request)
            throws Exception {
        StreamResponse response = StreamResponse.in(request.getNativeResponse());
        ResponseEntity<?> entity = value instanceof ResponseEntity<?> whole ? whole : null;
        Object body = entity == null ? value : entity.getBody();
        if (response == null || body == null || response.user() == null) {
            springs.handleReturnValue(value, type, view, request);
            return;
        }
        HttpHeaders headers = entity == null ? HttpHeaders.EMPTY : entity.getHeaders();
        MediaType contentType = headers.getContentType();
        Object passedOn = value;
        if (body instanceof SseEmitter && contentType == null) {
            contentType = MediaType.TEXT_EVENT_STREAM;
        } else if (!(body instanceof ResponseBodyEmitter)) {
            ReactiveAdapter adapter = adapters.getAdapter(body.getClass());
            boolean many = adapter != null && adapter.isMultiValue();
            contentType = many ? streamTypeOf(entity == null ? type : type.nested(), contentType, request) : null;
            if (adapter != null && many && REACTOR) {
                Object source = Publishers.cancelledWith(response, adapter, body);
                passedOn = entity == null
                        ? source
                        : ResponseEntity.status(entity.getStatusCode())
                                .headers(headers)
                                .body(source);
            }
        }
        springs.handleReturnValue(passedOn, type, view, request);
        if (contentType != null && response.pendingResult() != null) {
            response.expect(contentType, headers);
        }
    }

    /** Spring streams a publisher by its elements' type or the negotiated type. Otherwise it collects them in a list. */
    private @Nullable MediaType streamTypeOf(
            MethodParameter publisher, @Nullable MediaType given, NativeWebRequest request)
            throws HttpMediaTypeNotAcceptableException {
        if (given != null) {
            return given;
        }
        Object produced =
                request.getAttribute(HandlerMapping.PRODUCIBLE_MEDIA_TYPES_ATTRIBUTE, RequestAttributes.SCOPE_REQUEST);
        Collection<?> types = produced instanceof Collection<?> some && !some.isEmpty()
                ? some
                : negotiation.resolveMediaTypes(request);
        List<MediaType> concrete = types.stream()
                .map(MediaType.class::cast)
                .filter(MediaType::isConcrete)
                .toList();
        Class<?> element =
                ResolvableType.forMethodParameter(publisher).getGeneric().toClass();
        if (ServerSentEvent.class.isAssignableFrom(element)
                || concrete.stream().anyMatch(MediaType.TEXT_EVENT_STREAM::includes)) {
            return MediaType.TEXT_EVENT_STREAM;
        }
        return concrete.stream()
                .filter(each -> StreamKind.ofType(each.toString()) != null)
                .map(MediaType::removeQualityValue)
                .findFirst()
                .orElse(null);
    }

    /** Loaded only where Reactor is present. */
    private static final class Publishers {
        private Publishers() {}

        /** It does not complete after the cancellation, which would make Spring flush a response that is gone. */
        static Object cancelledWith(StreamResponse response, ReactiveAdapter adapter, Object source) {
            CompletableFuture<Boolean> over = new CompletableFuture<>();
            response.whenOver(() -> over.complete(true));
            return Flux.from(adapter.toPublisher(source))
                    .takeUntilOther(Mono.fromFuture(over, true))
                    .concatWith(Mono.defer(() -> over.isDone() ? Mono.never() : Mono.empty()));
        }
    }
}
