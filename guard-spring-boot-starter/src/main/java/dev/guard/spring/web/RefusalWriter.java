package dev.guard.spring.web;

import dev.guard.GuardException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * Answers a request with a refusal: through the application's {@code @ExceptionHandler} for {@link GuardException} if
 * it has one, and otherwise in the {@link RefusalFormat}. Under the DispatcherServlet, throwing is enough; a servlet
 * filter calls this bean.
 */
public interface RefusalWriter {
    /** Writes status, headers and body. A response that is already committed is left as it is. */
    void write(HttpServletRequest request, HttpServletResponse response, GuardException refusal) throws IOException;
}
