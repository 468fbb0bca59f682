package dev.guard.spring.session.internal.servlet;

import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.servlet.RequestCheck;
import dev.guard.spring.session.internal.AuthSettings;
import dev.guard.spring.session.internal.ServiceCheck;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.web.servlet.DispatcherServlet;

/** {@code @RequireService} on Spring MVC. */
@ConditionalOnClass(DispatcherServlet.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnBean(AuthSettings.class)
public final class ServletServiceCheck implements RequestCheck {
    private final ServiceCheck services;

    ServletServiceCheck(ServiceCheck services) {
        this.services = services;
    }

    @Override
    public CheckOrder order() {
        return CheckOrder.SERVICE;
    }

    @Override
    public void check(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (!LoginCheck.needsNoCheck(request)) {
            services.check(handler, new ServletTokenRequest(request));
        }
    }
}
