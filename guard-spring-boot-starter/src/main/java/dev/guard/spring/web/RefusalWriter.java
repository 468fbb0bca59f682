package dev.guard.spring.web;

import dev.guard.GuardException;
import dev.guard.spring.web.internal.servlet.RefusalResponder;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * Answers a request with a refusal: through the application's {@code @ExceptionHandler} for {@link GuardException} if
 * it has one, and otherwise in the {@link RefusalFormat}. Under the DispatcherServlet, throwing is enough; a servlet
 * filter calls this bean.
 */
public final class RefusalWriter {
    private final RefusalResponder responder;

    public RefusalWriter(RefusalResponder responder) {
        this.responder = responder;
    }

    /** Writes status, headers and body. A response that is already committed is left as it is. */
    public void write(HttpServletRequest request, HttpServletResponse response, GuardException refusal)
            throws IOException {
        responder.answer(request, response, null, refusal);
    }
}
