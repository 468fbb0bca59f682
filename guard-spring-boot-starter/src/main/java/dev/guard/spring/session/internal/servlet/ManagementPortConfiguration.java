package dev.guard.spring.session.internal.servlet;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextType;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;

/** On a port of its own the actuator has its own container, which gets none of the application's filters. */
@ManagementContextConfiguration(value = ManagementContextType.CHILD, proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnBean(name = "guardOtherServletsFilter")
final class ManagementPortConfiguration {

    @Bean
    static OtherServletsFilter guardManagementServletsFilter(BeanFactory beans) {
        return new OtherServletsFilter(beans);
    }
}
