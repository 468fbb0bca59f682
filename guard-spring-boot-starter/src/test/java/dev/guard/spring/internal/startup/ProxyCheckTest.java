package dev.guard.spring.internal.startup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.gate.Gates;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.annotation.RequireLogin;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.testing.LimitedParent;
import dev.guard.spring.testing.WebApp;
import jakarta.annotation.PostConstruct;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.event.EventListener;
import org.springframework.core.PriorityOrdered;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

class ProxyCheckTest {
    private final WebApplicationContextRunner runner = new WebApplicationContextRunner()
            .withConfiguration(WebApp.guard())
            .withPropertyValues("guard.store=memory", "guard.auth.secret=" + "s".repeat(32));

    static class CallsItself {
        void sendAll(List<String> phones) {
            phones.forEach(this::send);
        }

        void sendLater(Executor executor) {
            executor.execute(() -> send("1"));
        }

        @RateLimiter(capacity = 1, rate = 1)
        void send(String phone) {}
    }

    record Campaign(CallsItself sender) {
        void start() {
            sender.sendAll(List.of("1"));
        }
    }

    static class SubmitsTwice {
        @PostMapping("/submit")
        void submit() {
            save();
        }

        @RejectDuplicates
        void save() {}
    }

    static class Seller {
        @PostMapping("/v2/buy")
        void buyAgain() {
            buy();
        }

        @PostMapping("/buy")
        @SeckillGate(key = "tea")
        void buy() {}
    }

    static class SellsTwo {
        @SeckillGate(key = "pot")
        void set() {
            tea();
        }

        @SeckillGate(key = "gift:#{#id}")
        void gift(String id) {
            tea();
        }

        @SeckillGate(key = "tea")
        void tea() {}
    }

    static class SellsLater {
        Thread order() {
            return new Thread() {
                @Override
                public void run() {
                    buy();
                }
            };
        }

        @SeckillGate(key = "tea")
        void buy() {}
    }

    static class HoldsItsProxyToo {
        @Autowired
        @Lazy
        HoldsItsProxyToo self;

        void both(long price, boolean first) {
            self.buy(price, 1);
            buy(price, first ? 1 : 2);
        }

        void throughAHelper() {
            order(0, this);
        }

        void rightly() {
            order(0, self);
        }

        private static void order(long price, HoldsItsProxyToo shop) {
            shop.buy(price, 1);
        }

        @SeckillGate(key = "tea")
        void buy(long price, int count) {}
    }

    static class WarmsUp {
        @PostConstruct
        @RateLimiter(capacity = 1, rate = 1)
        void load() {}
    }

    static class Early {
        @RateLimiter(capacity = 1, rate = 1)
        void call() {}
    }

    static class NeedsEarly implements BeanPostProcessor, PriorityOrdered {
        @Bean
        static NeedsEarly needsEarly(Early early) {
            return new NeedsEarly();
        }

        @Override
        public int getOrder() {
            return 0;
        }
    }

    static class Inherits extends LimitedParent {}

    static class Opens {
        @AllowAnonymous
        void register() {}
    }

    @RestController
    static class Reports {
        @GetMapping("/reports")
        @RequireLogin(roles = "${admin.role}")
        void list() {}
    }

    @Test
    void eachAnnotationThatNoCallWillMeetIsListedOnce() {
        runner.withBean(CallsItself.class)
                .withBean(Campaign.class)
                .withBean(SubmitsTwice.class)
                .withBean(Seller.class)
                .withBean(WarmsUp.class)
                .withBean(Early.class)
                .withBean(NeedsEarly.class)
                .withBean(Inherits.class)
                .withBean(Opens.class)
                .withBean(Reports.class)
                .withBean(Gates.class, () -> Mockito.mock(Gates.class))
                .withBean(SellsTwo.class)
                .withBean(SellsLater.class)
                .withBean(HoldsItsProxyToo.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .message()
                        .containsOnlyOnce("SellsTwo.tea is skipped when SellsTwo.gift or SellsTwo.set calls it")
                        .containsOnlyOnce(
                                "CallsItself.send is skipped when CallsItself.sendAll or CallsItself.sendLater calls it")
                        .containsOnlyOnce("Seller.buy is skipped when Seller.buyAgain calls it")
                        .containsOnlyOnce("SubmitsTwice.save is skipped when SubmitsTwice.submit calls it")
                        .containsOnlyOnce("SellsLater.buy is skipped when SellsLater.order calls it")
                        .containsOnlyOnce("when HoldsItsProxyToo.both or HoldsItsProxyToo.throughAHelper calls it")
                        .containsOnlyOnce("WarmsUp.load does nothing, because Spring calls a lifecycle method")
                        .containsOnlyOnce("Early.call does nothing, because the bean")
                        .containsOnlyOnce("Inherits.hidden does nothing, because a proxy cannot override")
                        .containsOnlyOnce("Opens.register opens nothing")
                        .containsOnlyOnce("has \"${admin.role}\", which no property resolves"));
    }

    static class InjectsItself {
        @Autowired
        @Lazy
        InjectsItself self;

        void outer() {
            self.inner();
        }

        @RateLimiter(capacity = 1, rate = 1)
        void inner() {}
    }

    static class AlsoCalledFromOutside implements Consumer<String> {
        void retry() {
            accept("again");
            heard("again");
        }

        @Override
        @RateLimiter(capacity = 1, rate = 1)
        public void accept(String text) {}

        @EventListener
        @RateLimiter(capacity = 1, rate = 1)
        void heard(String event) {}
    }

    record Outsider(Consumer<String> consumer) {
        void call() {
            consumer.accept("first");
        }
    }

    @RateLimiter(capacity = 1, rate = 1)
    static class LimitedThroughout {
        @PostConstruct
        void load() {
            inner();
        }

        void inner() {}
    }

    static class AsksForItsProxy {
        @Autowired
        ObjectProvider<AsksForItsProxy> self;

        void byReference() {
            self.ifAvailable(AsksForItsProxy::buy);
        }

        void byLookup() {
            self.getObject().buy();
        }

        void ifThereIsOne() {
            AsksForItsProxy proxy = self.getIfAvailable();
            (proxy == null ? this : proxy).buy();
        }

        void first(AsksForItsProxy[] others) {
            others[0].buy();
        }

        @SeckillGate(key = "tea")
        void buy() {}
    }

    static class Refreshes {
        @PostConstruct
        @Scheduled(cron = "-")
        @RateLimiter(capacity = 1, rate = 1)
        void load() {}
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface RemoteService {}

    @RemoteService
    static class Exported extends CallsItself {}

    record CallsFromAnInnerClass(CallsItself sender) {
        Thread task() {
            return new Thread() {
                @Override
                public void run() {
                    sender.send("1");
                }
            };
        }
    }

    static class Overloads {
        @SeckillGate(key = "#item")
        void buy(String item) {
            buy(item, 1);
        }

        @SeckillGate(key = "#sku", quantity = "#count")
        void buy(String sku, int count) {}

        @RateLimiter(capacity = 1, rate = 1)
        void send() {
            send("default");
        }

        @RateLimiter(capacity = 1, rate = 1)
        void send(String text) {}
    }

    @Test
    void soundBeansAndMocksStart() {
        runner.withBean(InjectsItself.class)
                .withBean(AlsoCalledFromOutside.class)
                .withBean(Outsider.class)
                .withBean(LimitedThroughout.class)
                .withBean(Overloads.class)
                .withBean(Refreshes.class)
                .withBean(AsksForItsProxy.class)
                .withBean(CallsItself.class)
                .withBean(Campaign.class)
                .withBean(CallsFromAnInnerClass.class)
                .withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
                .withInitializer(
                        context -> context.getBeanFactory().registerSingleton("mock", Mockito.mock(Early.class)))
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void aFrameworkMayCallAClassThatItFindsByAnAnnotation() {
        runner.withBean(Exported.class)
                .withBean(Campaign.class)
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void aBeanWhoseCallersAreUnknownIsNotJudged() {
        runner.withBean(CallsItself.class).run(context -> assertThat(context).hasNotFailed());
    }
}
