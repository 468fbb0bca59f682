package dev.guard.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.guard.gate.Gates;
import dev.guard.ratelimit.TokenBuckets;
import dev.guard.session.Sessions;
import dev.guard.spring.testing.WebApp;
import dev.guard.spring.web.RefusalFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.Bean;

class BackOffTest {
    private final WebApplicationContextRunner runner = new WebApplicationContextRunner()
            .withConfiguration(WebApp.guard())
            .withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
            .withPropertyValues(
                    "guard.store=memory",
                    "guard.auth.secret=0123456789abcdef0123456789abcdef-back-off",
                    "management.endpoints.web.exposure.include=guard");

    @ParameterizedTest
    @ValueSource(classes = {Sessions.class, TokenBuckets.class, Gates.class, RefusalFormat.class})
    <T> void aMockOfTheSameTypeIsTheOnlyBean(Class<T> type) {
        runner.withBean("own", type, () -> mock(type))
                .run(context -> assertThat(context).getBeanNames(type).containsExactly("own"));
    }

    @ParameterizedTest
    @CsvSource({
        "guardHealthIndicator, org.springframework.boot.actuate.health.HealthIndicator",
        "guardOpenApiCustomizer, org.springdoc.core.customizers.GlobalOpenApiCustomizer",
        "guardEndpoint, java.lang.Runnable"
    })
    <T> void theApplicationsBeanOfTheSameNameIsTheOnlyOne(String name, Class<T> type) {
        T own = mock(type);
        runner.run(context -> assertThat(context).hasBean(name));
        runner.withBean(name, type, () -> own)
                .run(context -> assertThat(context).getBean(name).isSameAs(own));
    }

    @Test
    void everyBeanThatAnApplicationCouldMakeBacksOff() {
        List<JavaMethod> replaceable = new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .withImportOption(location -> !location.contains("/spring/test/"))
                        .importPackages("dev.guard.spring")
                        .stream()
                        .flatMap(type -> type.getMethods().stream())
                        .filter(method -> method.isAnnotatedWith(Bean.class) && canBeMade(method.getRawReturnType()))
                        .toList();

        assertThat(replaceable).map(JavaMethod::getName).contains("guardSessions", "guardHealthIndicator");
        assertThat(replaceable)
                .filteredOn(method -> !method.isAnnotatedWith(ConditionalOnMissingBean.class))
                .map(JavaMethod::getFullName)
                .isEmpty();
    }

    /** Start-up callbacks and advisors of binding are left out: an application's own would run beside them. */
    private static boolean canBeMade(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && !type.getPackageName()
                        .matches(
                                ".*\\.internal.*|org\\.springframework\\.(beans\\.factory|boot\\.context\\.properties).*")
                && (type.isInterface() || type.reflect().getConstructors().length > 0);
    }
}
