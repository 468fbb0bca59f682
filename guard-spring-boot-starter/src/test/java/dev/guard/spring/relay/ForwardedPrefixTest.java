package dev.guard.spring.relay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.spring.relay.internal.reactive.ReactiveGatewayFilter;
import dev.guard.spring.session.internal.reactive.ExchangeTokenRequest;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.http.server.PathContainer;
import org.springframework.mock.http.server.reactive.MockServerHttpRequest;
import org.springframework.mock.web.server.MockServerWebExchange;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.adapter.ForwardedHeaderTransformer;
import reactor.core.publisher.Mono;

class ForwardedPrefixTest {
    private static Stream<String> pathsThatGuardSees(MockServerHttpRequest.BaseBuilder<?> request, String basePath) {
        MockServerHttpRequest sent = request.build();
        ServerWebExchange exchange = MockServerWebExchange.from(sent)
                .mutate()
                .request(new ForwardedHeaderTransformer().apply(sent))
                .build();
        new ReactiveGatewayFilter(basePath)
                .filter(exchange, passed -> Mono.empty())
                .block();
        return new ExchangeTokenRequest(exchange).path().readings().stream().map(PathContainer::value);
    }

    @Test
    void aGatewayIsCheckedOnEachPathThatItRoutesBy() {
        assertThat(pathsThatGuardSees(
                        MockServerHttpRequest.get("http://shop/docs/x").header("X-Forwarded-Prefix", "/orders"), ""))
                .containsExactly("/docs/x", "/orders/docs/x");
        assertThat(pathsThatGuardSees(
                        MockServerHttpRequest.get("http://shop/api/docs/x").contextPath("/api"), "api/"))
                .containsExactly("/docs/x");
    }

    @Test
    void aForwardedPrefixCannotHideThatAPathLiesUnderTheBasePath() {
        assertThat(pathsThatGuardSees(
                        MockServerHttpRequest.get("http://shop/api/login").header("X-Forwarded-Prefix", "/"), "/api"))
                .contains("/login");
        assertThat(pathsThatGuardSees(
                        MockServerHttpRequest.get("http://shop/api/x").header("X-Forwarded-Prefix", "/api/admin"),
                        "/api"))
                .contains("/admin/api/x");
    }
}
