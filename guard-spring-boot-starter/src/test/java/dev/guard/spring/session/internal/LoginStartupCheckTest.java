package dev.guard.spring.session.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.spring.internal.SetupMistakes;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.samples.Records;

class LoginStartupCheckTest {
    @Test
    void anApplicationInAPackageOfSpringsIsToldThatItsLoginIsOff() {
        DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
        beans.registerBeanDefinition("records", new RootBeanDefinition(Records.class));

        SetupMistakes mistakes = new SetupMistakes();

        new LoginStartupCheck(beans, new StandardEnvironment(), mistakes).checkAnnotations();

        assertThat(mistakes.judge().orElseThrow()).hasMessageContainingAll("Records.read", "guard.auth.secret");
    }
}
