package dev.guard.spring.internal.aop.reactive;

import dev.guard.spring.internal.request.Answer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.reactive.function.server.EntityResponse;
import org.springframework.web.reactive.function.server.RenderingResponse;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.reactive.result.view.RedirectView;
import org.springframework.web.reactive.result.view.Rendering;

/** Reads the results that only WebFlux knows. */
public final class WebFluxResults {
    private WebFluxResults() {}

    /** Null for any other result. */
    public static @Nullable Answer read(@Nullable Object result) {
        if (result instanceof Rendering page) {
            HttpStatusCode status = page.status();
            boolean named = status == null && page.view() instanceof String;
            return new Answer(
                    status == null ? Answer.OK : status.value(), page, named || page.view() instanceof RedirectView);
        } else if (result instanceof ServerResponse response) {
            int status = response.statusCode().value();
            if (response instanceof EntityResponse<?> body) {
                return body.entity() instanceof Publisher ? Answer.unseen(status) : new Answer(status, body.entity());
            }
            return response instanceof RenderingResponse
                    ? new Answer(status, response, true)
                    : new Answer(status, null);
        }
        return result instanceof RedirectView ? new Answer(Answer.OK, result, true) : null;
    }
}
