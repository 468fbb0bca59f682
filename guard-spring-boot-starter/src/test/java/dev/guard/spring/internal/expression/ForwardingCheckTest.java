package dev.guard.spring.internal.expression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.testing.WebApp;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.web.embedded.netty.NettyReactiveWebServerFactory;
import org.springframework.boot.web.embedded.tomcat.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.web.reactive.DispatcherHandler;

class ForwardingCheckTest {

    static class Search {
        @RateLimiter(key = "${key}", capacity = 1, rate = 1)
        void find(String word) {}
    }

    /** Jetty is no dependency of the tests. */
    static class JettyFactory implements WebServerFactory {}

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tomcat | server.forward-headers-strategy=framework   | ''       | #{ip}     | can choose its own ip
            tomcat | server.forward-headers-strategy=framework   | ''       | #word     |
            tomcat | server.forward-headers-strategy=framework   | 10.0.0.1 | #{ip}     |
            tomcat | spring.main.cloud-platform=kubernetes       | ''       | #{ip}     |
            jetty  | spring.main.cloud-platform=kubernetes       | 10.0.0.1 | #{ip}     | Jetty or Undertow
            netty  | spring.main.cloud-platform=kubernetes       | ''       | #{user?.id ?: ip} | can choose its own ip
            netty  | server.forward-headers-strategy=NATIVE      | ''       | #{ip}     | can choose its own ip
            netty  | server.forward-headers-strategy=native      | 10.0.0.1 | #{ip}     |
            netty  | server.forward-headers-strategy=none        | ''       | #{ip}     |
            netty  | server.forward-headers-strategy=FRAMEWORK   | 10.0.0.1 | #{ip}     | native or none
            netty  | spring.cloud.gateway.server.webflux.trusted-proxies=10.* | ''       | #{ip} | can choose its own ip
            netty  | spring.cloud.gateway.server.webflux.trusted-proxies=10.* | 10.0.0.1 | #{ip} |
            """)
    void startUpStopsIfAClientCouldChooseTheIpThatAKeyReads(
            String server, String setting, String proxies, String key, String mistake) {
        ApplicationContextRunner runner = new ApplicationContextRunner()
                .withConfiguration(WebApp.guard())
                .withBean(Search.class)
                .withPropertyValues(
                        "guard.store=memory", setting, "guard.rate-limit.trusted-proxies=" + proxies, "key=" + key);
        runner = switch (server) {
            case "netty" ->
                runner.withBean(NettyReactiveWebServerFactory.class, NettyReactiveWebServerFactory::new)
                        .withBean("webHandler", DispatcherHandler.class, DispatcherHandler::new);
            case "jetty" -> runner.withBean(JettyFactory.class);
            default -> runner.withBean(TomcatServletWebServerFactory.class, TomcatServletWebServerFactory::new);
        };

        runner.run(context -> {
            if (mistake == null) {
                assertThat(context).hasNotFailed();
            } else {
                assertThat(context).getFailure().hasMessageContainingAll(mistake, "guard.rate-limit.trusted-proxies");
            }
        });
    }
}
