package dev.guard.spring.test.internal.config;

import dev.guard.spring.gate.internal.GuardGateAutoConfiguration;
import dev.guard.spring.internal.TestSlice;
import javax.sql.DataSource;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigureAfter;
import org.springframework.boot.autoconfigure.AutoConfigureBefore;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;

/** Gives a slice an embedded database. A slice has none of its own, and the gate's ledger always needs one. */
@AutoConfigureAfter(
        name = {
            "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
            "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
        })
@AutoConfigureBefore(GuardGateAutoConfiguration.class)
final class SliceDatabase {
    private static final String GATE_CHECK = "guardGateCheck";

    @Bean
    @ConditionalOnClass(name = {"org.h2.Driver", "org.springframework.jdbc.core.JdbcTemplate"})
    @ConditionalOnMissingBean
    DataSource guardTestDatabase(Environment environment) {
        DataSource database = new EmbeddedDatabaseBuilder()
                .setType(EmbeddedDatabaseType.H2)
                .generateUniqueName(true)
                .build();
        String prefix = Binder.get(environment)
                .bind("guard.jdbc.table-prefix", String.class)
                .orElseGet(() -> "");
        if (prefix.contains(".")) {
            new JdbcTemplate(database)
                    .execute("create schema if not exists " + prefix.substring(0, prefix.indexOf('.')));
        }
        return database;
    }

    @Bean
    TestSlice guardTestSlice() {
        return new TestSlice();
    }

    /** With no H2 either, only the tests that reach a gate fail, rather than every slice of the application. */
    @Bean
    @ConditionalOnMissingBean(DataSource.class)
    static BeanDefinitionRegistryPostProcessor guardTestWithoutDatabase() {
        return registry -> {
            if (registry.containsBeanDefinition(GATE_CHECK)) {
                registry.removeBeanDefinition(GATE_CHECK);
            }
        };
    }
}
