package dev.guard.spring.gate.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.guard.gate.Claim;
import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.internal.redis.Backend;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.gate.internal.SeckillGateContract.Watched;
import dev.guard.spring.gate.internal.WatchedDataSource.Fault;
import dev.guard.spring.gate.internal.jdbc.CallersTransaction;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Database;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.apache.ibatis.annotations.Insert;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mybatis.spring.SqlSessionTemplate;
import org.mybatis.spring.boot.autoconfigure.MybatisAutoConfiguration;
import org.springframework.aop.Advisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Role;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Retryable;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class SeckillGateTest {
    @Nested
    class UnderJdbc extends SeckillGateContract {
        UnderJdbc() {
            super(WebApp.of(Till.class, Watched.class), Database.MARIADB);
        }

        @Override
        void writeOrder(String buyer) {
            jdbc.update("INSERT INTO ticket VALUES (?)", buyer);
        }

        @Test
        void aRollbackToASavepointTakesOnlyItsOwnToken() {
            inCallersTransaction(
                    false,
                    () -> till.behindSavepoint("ann", () -> writeOrder("ann")),
                    () -> till.behindSavepoint("bob", orderThen("bob", DECLINE)));

            assertOrdersAndSales(1, 1);
        }

        @Test
        void aTransactionOnAnotherDatabaseIsNotJoined() {
            DataSource other = new DriverManagerDataSource(Database.H2.create());

            new TransactionTemplate(new DataSourceTransactionManager(other)).executeWithoutResult(status -> {
                writeOrder("ann");
                gates.confirm(gates.acquire(KEY, "ann", 1));
                status.setRollbackOnly();
            });

            assertOrdersAndSales(1, 1);
        }

        @Test
        void aTokenThatCouldNotBeRefundedIsOnceTheDatabaseIsBack() {
            assertThatThrownBy(() -> till.plain("ann", () -> {
                        database.set(Fault.DOWN);
                        DECLINE.run();
                    }))
                    .hasMessage("declined");

            database.set(Fault.NONE);
            await().untilAsserted(() -> assertOrdersAndSales(0, 0));
        }

        @Test
        void aSaleWhoseAnswerWasLostInAnOutageIsRefunded() {
            database.set(Fault.ANSWER_LOST_THEN_DOWN);
            assertThat(refusalOf(() -> till.plain("ann", () -> writeOrder("ann"))))
                    .isEqualTo("store_unavailable");

            database.set(Fault.NONE);
            await().untilAsserted(() -> assertOrdersAndSales(0, 0));
            assertThat(gates.claims(KEY, null, 9)).singleElement().matches(Claim::refunded);
        }
    }

    /** Stands between the gate and the transaction, where Spring Retry does. */
    static class Retrying {
        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static Advisor retryOnce() {
            DefaultPointcutAdvisor advisor =
                    new DefaultPointcutAdvisor(GatedMethods.POINTCUT, (MethodInterceptor) call -> {
                        try {
                            return ((ProxyMethodInvocation) call)
                                    .invocableClone()
                                    .proceed();
                        } catch (IllegalArgumentException first) {
                            return ((ProxyMethodInvocation) call)
                                    .invocableClone()
                                    .proceed();
                        }
                    });
            advisor.setOrder(Integer.MAX_VALUE - 1);
            return advisor;
        }
    }

    @Test
    void aMethodThatIsRetriedBuysOnce() {
        GateContexts.on(Database.H2.create())
                .withUserConfiguration(Till.class, Retrying.class)
                .run(context -> {
                    Gates gates = context.getBean(Gates.class);
                    gates.open(GateSpec.of(Till.KEY, 9));
                    AtomicInteger tries = new AtomicInteger();
                    Till.Body failingEveryOtherTime = () -> {
                        if (tries.incrementAndGet() % 2 == 1) {
                            SeckillGateContract.DECLINE.run();
                        }
                    };

                    context.getBean(Till.class).inTransaction("ann", failingEveryOtherTime);
                    context.getBean(Till.class).plain("bob", failingEveryOtherTime);

                    assertThat(tries).hasValue(4);
                    assertThat(gates.status(Till.KEY).sold()).isEqualTo(2);
                });
    }

    @EnableRetry(order = 0)
    static class RetriedFromOutside {
        private final AtomicInteger tries = new AtomicInteger();

        @SeckillGate(key = "tea", member = "ann")
        @Retryable(retryFor = IllegalArgumentException.class, backoff = @Backoff(delay = 1))
        public void buy() throws IOException {
            if (tries.incrementAndGet() == 1) {
                SeckillGateContract.DECLINE.run();
            }
        }
    }

    /** Spring 7's own {@code @Retryable} always stands there. */
    @Test
    void aRetryOutsideTheGateMeetsNoCooldownEvenWithNoRequest() {
        GateContexts.on(Database.H2.create())
                .withUserConfiguration(RetriedFromOutside.class)
                .run(context -> {
                    context.getBean(Gates.class).open(GateSpec.of("tea", 9));
                    context.getBean(RetriedFromOutside.class).buy();

                    assertThat(context.getBean(Gates.class).status("tea").sold())
                            .isOne();
                });
    }

    interface Kiosk {
        @SeckillGate(key = "#item", member = "ann")
        void buy(String what);
    }

    static class NamedInTheImplementation implements Kiosk {
        @Override
        public void buy(String item) {}
    }

    @Test
    void anInterfacesGateThatUsesTheImplementationsNamesStopsStartUp() {
        GateContexts.assertFails(
                GateContexts.on(Database.H2.create()).withUserConfiguration(NamedInTheImplementation.class),
                "NamedInTheImplementation.buy",
                "item",
                "what");
    }

    /** Writes an audit record after the method, which fails. With a database of its own, it does that in a transaction. */
    @ParameterizedTest
    @CsvSource({"false, 1", "true, 0"})
    void anAdvicesErrorAfterTheMethodReturnsTheTokenOnlyIfItsWorkIsRolledBack(boolean inTransaction, long sold) {
        TransactionTemplate elsewhere = new TransactionTemplate(
                new DataSourceTransactionManager(new DriverManagerDataSource(Database.H2.create())));
        TransactionOperations around = inTransaction ? elsewhere : TransactionOperations.withoutTransaction();
        MethodInterceptor audit = call -> around.execute(status -> {
            assertThatCode(call::proceed).doesNotThrowAnyException();
            throw new DataIntegrityViolationException("no audit record");
        });
        GateContexts.on(Database.H2.create())
                .withUserConfiguration(Till.class)
                .withBean(
                        "audit",
                        Advisor.class,
                        () -> new DefaultPointcutAdvisor(GatedMethods.POINTCUT, audit),
                        bean -> bean.setRole(BeanDefinition.ROLE_INFRASTRUCTURE))
                .run(context -> {
                    Gates gates = context.getBean(Gates.class);
                    gates.open(GateSpec.of(Till.KEY, 1));

                    assertThatThrownBy(() -> context.getBean(Till.class).plain("ann", () -> {}))
                            .hasMessage("no audit record");

                    assertThat(gates.status(Till.KEY).sold()).isEqualTo(sold);
                });
    }

    @Entity(name = "ticket")
    static class Ticket {
        @Id
        String buyer;
    }

    static class Entities {
        @Bean
        PersistenceManagedTypes managedTypes() {
            return PersistenceManagedTypes.of(Ticket.class.getName());
        }
    }

    @Nested
    class UnderJpa extends SeckillGateContract {
        UnderJpa() {
            super(
                    WebApp.of(Till.class, Watched.class, Entities.class)
                            .withAutoConfiguration(HibernateJpaAutoConfiguration.class)
                            .with("spring.jpa.open-in-view=true"),
                    Database.POSTGRESQL);
        }

        @Override
        void writeOrder(String buyer) {
            Ticket ticket = new Ticket();
            ticket.buyer = buyer;
            SharedEntityManagerCreator.createSharedEntityManager(app.bean(EntityManagerFactory.class))
                    .persist(ticket);
        }

        @Test
        void withOpenInViewTheGateUsesTheConnectionThatTheRequestHas() throws IOException {
            EntityManagerFactory factory = app.bean(EntityManagerFactory.class);
            try (EntityManager view = factory.createEntityManager()) {
                TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(view));
                assertThat(new CallersTransaction(database).holdsConnection()).isFalse();
                view.find(Ticket.class, "nobody");
                app.bean(Backend.class).clear();

                till.plain("ann", () -> {});
                till.inTransaction("bob", () -> writeOrder("bob"));
            } finally {
                TransactionSynchronizationManager.unbindResource(factory);
            }

            assertThat(database.connections()).isOne();
            assertOrdersAndSales(1, 2);
        }
    }

    interface TicketMapper {
        @Insert("INSERT INTO ticket VALUES (#{buyer})")
        void add(String buyer);
    }

    /** The batch executor, like JPA, puts its writes off until the commit. */
    @Nested
    class UnderMyBatis extends SeckillGateContract {
        UnderMyBatis() {
            super(
                    WebApp.of(Till.class, Watched.class)
                            .withAutoConfiguration(MybatisAutoConfiguration.class)
                            .with("mybatis.executor-type=batch"),
                    Database.H2);
            app.bean(SqlSessionTemplate.class).getConfiguration().addMapper(TicketMapper.class);
        }

        @Override
        void writeOrder(String buyer) {
            app.bean(SqlSessionTemplate.class).getMapper(TicketMapper.class).add(buyer);
        }
    }
}
