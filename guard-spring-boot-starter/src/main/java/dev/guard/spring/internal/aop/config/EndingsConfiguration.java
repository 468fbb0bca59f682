package dev.guard.spring.internal.aop.config;

import dev.guard.spring.FailureDetector;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.TestSlice;
import dev.guard.spring.internal.aop.CommitListener;
import dev.guard.spring.internal.aop.ResultJudge;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;

/** The beans that tell how a call ended. */
@Configuration(proxyBeanMethods = false)
public final class EndingsConfiguration {
    EndingsConfiguration() {}

    @Bean(ResultJudge.BEAN)
    ResultJudge guardResultJudge(ApplicationContext context) {
        return new ResultJudge(() -> detectorIn(context).map(detector -> detector::isFailure), TestSlice.isIn(context));
    }

    @Bean
    SetupCheck guardFailureDetectorCheck(ApplicationContext context) {
        return () -> detectorIn(context);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static CommitListener guardCommitListener() {
        return new CommitListener();
    }

    private static Optional<FailureDetector> detectorIn(ApplicationContext context) {
        try {
            return Optional.ofNullable(
                    context.getBeanProvider(FailureDetector.class).getIfAvailable());
        } catch (NoUniqueBeanDefinitionException several) {
            throw new SetupException(
                    "There are several FailureDetector beans, and Guard cannot choose: "
                            + List.of(
                                    BeanFactoryUtils.beanNamesForTypeIncludingAncestors(context, FailureDetector.class))
                            + ".",
                    "Keep one, or mark one as @Primary and have it call the others.");
        }
    }
}
