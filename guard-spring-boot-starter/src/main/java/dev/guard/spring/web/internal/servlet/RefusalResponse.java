package dev.guard.spring.web.internal.servlet;

import dev.guard.GuardException;
import dev.guard.spring.web.internal.RefusalHeaders;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.util.LinkedCaseInsensitiveMap;

/**
 * A response that is cleared of what the handler had begun, with the headers that a refusal's status calls for. An
 * exception handler that adds its own replaces them.
 */
final class RefusalResponse extends HttpServletResponseWrapper {
    RefusalResponse(HttpServletResponse response, GuardException refusal) {
        super(response);
        clear(response, refusal);
        RefusalHeaders.addMissing(refusal, response::getHeaders, this::addHeader);
    }

    /** Only a full reset lets go of a writer. It drops every header too, so those of CORS, cookies and filters go back. */
    private static void clear(HttpServletResponse response, GuardException refusal) {
        Map<String, List<String>> kept = new LinkedCaseInsensitiveMap<>(Locale.ROOT);
        for (String name : response.getHeaderNames()) {
            List<String> values = List.copyOf(response.getHeaders(name));
            if (!values.isEmpty() && RefusalHeaders.belongsOn(refusal, name, values)) {
                kept.put(name, values);
            }
        }
        boolean utf8 = "UTF-8".equalsIgnoreCase(response.getCharacterEncoding());
        response.reset();
        kept.forEach((name, values) -> {
            response.setHeader(name, values.get(0));
            values.stream().skip(1).forEach(value -> response.addHeader(name, value));
        });
        if (utf8) {
            // A filter may have forced it, and an exception handler that takes the writer counts on that.
            response.setCharacterEncoding("UTF-8");
        }
    }

    @Override
    public void addHeader(String name, String value) {
        if (RefusalHeaders.isSingle(name)) {
            setHeader(name, value);
        } else {
            super.addHeader(name, value);
        }
    }
}
