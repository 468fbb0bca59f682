package dev.guard.spring.ratelimit.internal.servlet;

import dev.guard.spring.internal.CheckOrder;
import dev.guard.spring.internal.request.SentArguments;
import dev.guard.spring.internal.servlet.RequestCheck;
import dev.guard.spring.ratelimit.internal.DuplicateRules;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.web.method.HandlerMethod;

/** Has Spring MVC note what a client sends to a handler whose duplicates go by its arguments. It refuses nothing. */
final class DuplicateRequests implements RequestCheck {

    private final DuplicateRules rules;
    private final DuplicateBodyAdvice binding;

    DuplicateRequests(DuplicateRules rules, DuplicateBodyAdvice binding) {
        this.rules = rules;
        this.binding = binding;
    }

    @Override
    public CheckOrder order() {
        return CheckOrder.REJECT_DUPLICATES;
    }

    @Override
    public void check(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (handler instanceof HandlerMethod method
                && rules.compareArgumentsOf(method.getMethod(), method.getBeanType())) {
            request.setAttribute(SentArguments.ATTRIBUTE, new ServletDuplicateInput(method, request, binding::isForm));
        }
    }
}
