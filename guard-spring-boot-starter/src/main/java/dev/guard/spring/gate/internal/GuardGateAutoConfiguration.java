package dev.guard.spring.gate.internal;

import dev.guard.gate.Gates;
import dev.guard.gate.Reservations;
import dev.guard.gate.WaitingRooms;
import dev.guard.gate.internal.sale.GateWaits;
import dev.guard.spring.gate.internal.jdbc.LedgerDatabase;
import dev.guard.spring.gate.internal.jdbc.Schema;
import dev.guard.spring.internal.ConditionalOnWebFlux;
import dev.guard.spring.internal.OwnBeanCheck;
import dev.guard.spring.internal.PropertyBinding;
import dev.guard.spring.internal.RouteProtection;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import dev.guard.spring.internal.aop.ProxyCreatorRegistrar;
import dev.guard.spring.internal.aop.config.EndingsConfiguration;
import dev.guard.spring.internal.expression.KeyExpressions;
import dev.guard.spring.redis.internal.GuardStoreAutoConfiguration;
import java.util.Optional;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.util.function.SingletonSupplier;

/** Gates. Nothing touches the database until the application asks for them. */
@AutoConfiguration(after = {GuardStoreAutoConfiguration.class, AopAutoConfiguration.class})
@EnableConfigurationProperties({GateProperties.class, JdbcProperties.class})
@Import({
    ProxyCreatorRegistrar.class,
    EndingsConfiguration.class,
    LedgerConfiguration.class,
    ReservationsConfiguration.class
})
public final class GuardGateAutoConfiguration {
    GuardGateAutoConfiguration() {}

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    Gates guardGates(OwnLedger own) {
        return own.gates();
    }

    @Bean
    @Lazy
    @ConditionalOnMissingBean
    WaitingRooms guardWaitingRooms(OwnLedger own) {
        return own.gates().rooms();
    }

    @Bean
    SetupCheck guardOwnGatesCheck(ApplicationContext context) {
        return () -> {
            new OwnBeanCheck(context, Gates.class, "guardGates").run();
            new OwnBeanCheck(context, Reservations.class, "guardReservations").run();
            new OwnBeanCheck(context, WaitingRooms.class, "guardWaitingRooms").run();
        };
    }

    /** Before any bean exists, so that this is said even where the gate then fails for want of a database. */
    @Bean
    @ConditionalOnWebFlux
    static BeanFactoryPostProcessor guardGateOnWebFluxCheck() {
        return beans -> AnnotationScanner.definedClasses(beans).stream()
                .flatMap(type -> GatedMethods.in(type).stream())
                .forEach(
                        method -> SetupMistakes.of(beans)
                                .add(
                                        GatedMethod.where(method)
                                                + " blocks on JDBC, which would stall a WebFlux event loop, and it does not see the request's user.",
                                        "Move the sale to a Spring MVC service, or call Gates on Schedulers.boundedElastic()."));
    }

    @Bean
    Sweeper guardGateSweeper() {
        return new Sweeper();
    }

    @Bean
    @Lazy
    Refunds guardGateRefunds(Gates gates, GateWaits waits) {
        return new Refunds(gates, waits);
    }

    @Bean
    @Lazy
    GateServices guardGateServices(
            Gates gates,
            ObjectProvider<Reservations> reservations,
            ObjectProvider<OwnLedger> ownLedger,
            ObjectProvider<OwnReservations> ownReservations,
            LedgerDatabase database,
            Refunds refunds,
            GateWaits waits,
            ObjectProvider<TransactionAttributeSource> transactionSettings) {
        return new GateServices(
                gates,
                SingletonSupplier.of(() -> reservations.getObject()),
                OwnBeanCheck.isMock(gates) ? null : ownLedger.getObject().gates(),
                SingletonSupplier.of(() -> OwnBeanCheck.isMock(reservations.getObject())
                        ? Optional.empty()
                        : Optional.of(ownReservations.getObject().reservations())),
                database,
                refunds,
                waits,
                transactionSettings.stream().toList());
    }

    @Bean
    GatedMethods guardGatedMethods(KeyExpressions expressions, ApplicationContext context) {
        return new GatedMethods(expressions, context);
    }

    @Bean
    GateStartupCheck guardGateCheck(
            ConfigurableListableBeanFactory beans, GatedMethods methods, JdbcProperties jdbc, Environment environment) {
        boolean configured = jdbc.initializeSchema() == Schema.Initialize.ALWAYS
                || PropertyBinding.binder(environment, SetupMistakes.of(beans))
                        .bind("guard.gate", GateProperties.class)
                        .isBound();
        return new GateStartupCheck(beans, methods, configured);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    @ConditionalOnMissingBean(name = "guardGateAdvisor")
    static Advisor guardGateAdvisor(ObjectProvider<GatedMethods> methods, ObjectProvider<GateServices> services) {
        return new GateAdvisor(
                SingletonSupplier.of(() -> methods.getObject()), SingletonSupplier.of(() -> services.getObject()));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.web.method.HandlerMethod")
    static final class Web {
        @Bean
        RouteProtection guardGatedRoutes() {
            return new GatedRoutes();
        }
    }
}
