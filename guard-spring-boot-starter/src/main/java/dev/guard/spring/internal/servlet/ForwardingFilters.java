package dev.guard.spring.internal.servlet;

import java.util.IdentityHashMap;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.web.filter.ForwardedHeaderFilter;

/** Finds Spring's filter for forwarding headers among an application's beans. */
public final class ForwardingFilters {
    private ForwardingFilters() {}

    /** Whether one is on, and does more than remove the headers. It has no getter for that. */
    public static boolean believeAnyone(ListableBeanFactory beans) {
        IdentityHashMap<Object, Boolean> enabled = new IdentityHashMap<>();
        beans.getBeansOfType(ForwardedHeaderFilter.class).values().forEach(filter -> enabled.put(filter, true));
        for (FilterRegistrationBean<?> registration :
                beans.getBeansOfType(FilterRegistrationBean.class).values()) {
            enabled.put(registration.getFilter(), registration.isEnabled());
        }
        return enabled.entrySet().stream()
                .filter(filter -> filter.getValue() && filter.getKey() instanceof ForwardedHeaderFilter)
                .map(filter -> new DirectFieldAccessor(filter.getKey()))
                .anyMatch(filter -> filter.isReadableProperty("removeOnly")
                        && Boolean.FALSE.equals(filter.getPropertyValue("removeOnly")));
    }
}
