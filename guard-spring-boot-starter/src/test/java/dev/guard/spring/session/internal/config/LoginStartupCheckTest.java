package dev.guard.spring.session.internal.config;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.samples.Records;

class LoginStartupCheckTest {
    @Test
    void anApplicationInAPackageOfSpringsIsToldThatItsLoginIsOff() {
        DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
        beans.registerBeanDefinition("records", new RootBeanDefinition(Records.class));

        assertThatThrownBy(() -> new LoginStartupCheck().postProcessBeanFactory(beans))
                .hasMessageContainingAll("Records.read", "guard.auth.secret");
    }
}
