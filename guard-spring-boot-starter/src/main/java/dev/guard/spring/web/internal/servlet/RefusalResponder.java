package dev.guard.spring.web.internal.servlet;

import dev.guard.GuardException;
import dev.guard.spring.web.RefusalFormat;
import dev.guard.spring.web.RefusalMessages;
import dev.guard.spring.web.internal.RefusalHeaders;
import dev.guard.spring.web.internal.ServiceCalls;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.ApplicationContext;
import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.server.ServletServerHttpResponse;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.LocaleResolver;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.View;
import org.springframework.web.servlet.ViewResolver;
import org.springframework.web.servlet.i18n.AcceptHeaderLocaleResolver;
import org.springframework.web.servlet.support.RequestContextUtils;

/** Writes a refusal: through the application's {@code @ExceptionHandler} for it if there is one, else in the format. */
public final class RefusalResponder {
    private static final Logger log = LoggerFactory.getLogger(RefusalResponder.class);

    private final RefusalFormat format;
    private final RefusalMessages wording;
    private final Supplier<RefusalExceptionHandlers> handlers;
    private final Supplier<LocaleResolver> locales;
    private final ObjectProvider<ViewResolver> views;
    private final ServiceCalls services;

    public RefusalResponder(RefusalFormat format, RefusalMessages wording, ApplicationContext context) {
        this.format = format;
        this.wording = wording;
        this.views = context.getBeanProvider(ViewResolver.class);
        this.services = new ServiceCalls(context);
        // Looked up late: filters need this bean before MVC's own exist.
        this.handlers = SingletonSupplier.of(() -> RefusalExceptionHandlers.in(context))::obtain;
        this.locales = SingletonSupplier.of(() -> localeResolverIn(context))::obtain;
    }

    /** The one that the DispatcherServlet uses. */
    private static LocaleResolver localeResolverIn(ApplicationContext context) {
        return context.containsBean(DispatcherServlet.LOCALE_RESOLVER_BEAN_NAME)
                ? context.getBean(DispatcherServlet.LOCALE_RESOLVER_BEAN_NAME, LocaleResolver.class)
                : new AcceptHeaderLocaleResolver();
    }

    /** What to tell the user, in the language that MVC would choose, also in a filter. */
    public String textOf(GuardException refusal, HttpServletRequest request) {
        return wording.text(refusal, localeOf(request));
    }

    private Locale localeOf(HttpServletRequest request) {
        if (RequestContextUtils.getLocaleResolver(request) == null) {
            // An exception handler's Locale parameter looks here too.
            request.setAttribute(DispatcherServlet.LOCALE_RESOLVER_ATTRIBUTE, locales.get());
        }
        try {
            return RequestContextUtils.getLocale(request);
        } catch (IllegalStateException malformedCookie) {
            // A CookieLocaleResolver throws this, which must not turn the refusal into a 500.
            return request.getLocale();
        }
    }

    boolean wouldReachACatchAll(@Nullable Object handler, Throwable error) {
        return handlers.get().giveToACatchAll(handler, error);
    }

    boolean hasItsOwnHandler(@Nullable Object handler, Throwable error) {
        return handlers.get().chosenOneNames(handler, error);
    }

    /** Leaves a committed response as it is. The handler is null in a filter. */
    public ModelAndView answer(
            HttpServletRequest request, HttpServletResponse bare, @Nullable Object handler, GuardException refusal)
            throws IOException {
        if (bare.isCommitted()) {
            log.warn(
                    "The refusal {} came after the response had begun, so the client sees only what was sent by then",
                    refusal.code());
            return new ModelAndView();
        }
        HttpServletResponse response = new RefusalResponse(bare, refusal);
        ServiceCalls.logIfAFault(refusal, request.getRequestURI());
        if (ServiceCalls.isOne(request::getHeader)) {
            answerAService(request, response, services.shownTo(request::getHeader, refusal));
            return new ModelAndView();
        }
        LocaleContext outer = LocaleContextHolder.getLocaleContext();
        if (handler == null) {
            LocaleContextHolder.setLocale(localeOf(request));
        }
        try {
            ModelAndView handled = handlers.get().handle(request, response, handler, refusal);
            if (handled == null) {
                send(format.format(refusal, textOf(refusal, request), request), response);
            } else if (handler != null || handled.isEmpty()) {
                return handled;
            } else {
                render(handled, request, response);
            }
            return new ModelAndView();
        } finally {
            if (handler == null) {
                LocaleContextHolder.setLocaleContext(outer);
            }
        }
    }

    private void answerAService(HttpServletRequest request, HttpServletResponse response, GuardException refusal)
            throws IOException {
        if (services.waitsForTheBody(request::getHeader, request.getContentLengthLong())) {
            try {
                request.getInputStream().transferTo(OutputStream.nullOutputStream());
            } catch (IOException | IllegalStateException takenOrClosed) {
                // The handler has had the body, or the caller has gone.
            }
        }
        String message = textOf(refusal, request);
        send(ServiceCalls.answer(request::getHeader, refusal, message, request.getRequestURI()), response);
    }

    /** An exception handler may name a view, such as a redirect to the login page. In a filter, MVC will not render it. */
    private void render(ModelAndView page, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        if (page.getStatus() != null) {
            request.setAttribute(View.RESPONSE_STATUS_ATTRIBUTE, page.getStatus());
            response.setStatus(page.getStatus().value());
        }
        // View resolvers read it, and not every application has Boot's filter that sets it.
        RequestAttributes outer = RequestContextHolder.getRequestAttributes();
        RequestContextHolder.setRequestAttributes(
                outer == null ? new ServletRequestAttributes(request, response) : outer);
        try {
            viewOf(page, localeOf(request)).render(page.getModel(), request, response);
        } catch (IOException | RuntimeException failure) {
            throw failure;
        } catch (Exception failure) {
            throw new IllegalStateException("The view of a refusal could not be rendered", failure);
        } finally {
            RequestContextHolder.setRequestAttributes(outer);
        }
    }

    private View viewOf(ModelAndView page, Locale locale) throws Exception {
        View view = page.getView();
        Iterator<ViewResolver> resolvers = views.orderedStream().iterator();
        while (view == null && page.getViewName() != null && resolvers.hasNext()) {
            view = resolvers.next().resolveViewName(page.getViewName(), locale);
        }
        return Objects.requireNonNull(view, () -> "No ViewResolver knows the view " + page.getViewName());
    }

    private void send(ResponseEntity<?> entity, HttpServletResponse response) throws IOException {
        response.setStatus(entity.getStatusCode().value());
        entity.getHeaders().forEach((name, values) -> values.forEach(value -> response.addHeader(name, value)));
        Object body = entity.getBody();
        if (body != null) {
            MediaType type = RefusalHeaders.contentTypeOf(entity);
            response.setContentType(type.toString());
            converterFor(body, type).write(body, type, new ServletServerHttpResponse(response));
        }
    }

    @SuppressWarnings("unchecked") // canWrite has accepted the body's class
    private HttpMessageConverter<Object> converterFor(Object body, MediaType type) {
        MediaType asked = RefusalHeaders.toAskWritersFor(type);
        return (HttpMessageConverter<Object>) handlers.get().getMessageConverters().stream()
                .filter(converter -> converter.canWrite(body.getClass(), asked))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "No HttpMessageConverter writes " + body.getClass().getName() + " as " + type));
    }
}
