package dev.guard.spring.internal.servlet;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.http.HttpServletMapping;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.FrameworkServlet;

/** What will serve a dispatch that has passed the filters. */
public enum ServletTarget {
    /** Spring MVC, where Guard's interceptor sees the handler. */
    MVC,
    /** A WebSocket handshake on a path of MVC's. The container's filter takes it first if it is a {@code @ServerEndpoint}'s. */
    HANDSHAKE,
    OTHER_SERVLET;

    /** Whether each servlet is MVC's, by its name. One is kept in each servlet context. */
    private record Known(Map<String, Boolean> isMvc) {}

    public static ServletTarget of(HttpServletRequest request) {
        HttpServletMapping mapping = mappingOf(request);
        if (mapping == null) {
            return OTHER_SERVLET;
        } else if ("".equals(mapping.getServletName())) {
            return MVC; // A mock request, which MockMvc gives to nothing else.
        } else if (!isMvc(request.getServletContext(), mapping.getServletName())) {
            return OTHER_SERVLET;
        }
        return isHandshake(request) ? HANDSHAKE : MVC;
    }

    public static boolean isJsp(HttpServletRequest request) {
        HttpServletMapping mapping = mappingOf(request);
        return mapping != null && mapping.getPattern().startsWith("*.jsp");
    }

    /** During an include, the request's own methods still describe the page that includes. */
    private static @Nullable HttpServletMapping mappingOf(HttpServletRequest request) {
        return request.getDispatcherType() == DispatcherType.INCLUDE
                        && request.getAttribute(RequestDispatcher.INCLUDE_MAPPING)
                                instanceof HttpServletMapping included
                ? included
                : request.getHttpServletMapping();
    }

    /** Over HTTP/2 a handshake is a {@code CONNECT}. */
    private static boolean isHandshake(HttpServletRequest request) {
        return request.getMethod().equals("CONNECT")
                || (request.getHeader("Upgrade") != null
                        && Collections.list(request.getHeaders("Upgrade")).stream()
                                .anyMatch(line -> line.toLowerCase(Locale.ROOT).contains("websocket")));
    }

    private static boolean isMvc(ServletContext container, String servlet) {
        Known known = (Known) container.getAttribute(Known.class.getName());
        if (known == null) {
            known = new Known(new ConcurrentHashMap<>());
            container.setAttribute(Known.class.getName(), known);
        }
        Boolean answer = known.isMvc.get(servlet);
        if (answer == null) {
            answer = isMvc(container, container.getServletRegistration(servlet));
            known.isMvc.put(servlet, answer);
        }
        return answer;
    }

    /** A {@code DispatcherServlet} counts unless it has a context of its own that Guard's interceptor does not reach. */
    static boolean isMvc(ServletContext container, @Nullable ServletRegistration servlet) {
        String type = servlet == null ? null : servlet.getClassName();
        return servlet != null
                && type != null
                && ClassUtils.isPresent(type, null)
                && DispatcherServlet.class.isAssignableFrom(ClassUtils.resolveClassName(type, null))
                && (!(container.getAttribute(FrameworkServlet.SERVLET_CONTEXT_PREFIX + servlet.getName())
                                instanceof ApplicationContext context)
                        || context.containsBean(RequestChecksConfiguration.INTERCEPTOR));
    }
}
