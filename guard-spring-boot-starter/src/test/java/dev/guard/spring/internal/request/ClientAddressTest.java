package dev.guard.spring.internal.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.aop.CurrentRequest;
import dev.guard.spring.internal.expression.Call;
import dev.guard.spring.internal.expression.KeyExpression;
import dev.guard.spring.internal.expression.KeyExpressions;
import dev.guard.spring.internal.servlet.ServletRequestView;
import dev.guard.spring.testing.WebApp;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.web.embedded.EmbeddedWebServerFactoryCustomizerAutoConfiguration;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class ClientAddressTest {
    private static final ClientAddress BEHIND_PROXIES =
            new ClientAddress(List.of("10.0.0.0/8", " 192.0.2.1 ", "FD00::/8", ""));

    /** A semicolon separates header lines. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            203.0.113.9          |                                    | 203.0.113.9
            203.0.113.9          | 198.51.100.1                       | 203.0.113.9
            10.0.0.1             |                                    | 10.0.0.1
            10.0.0.1             | 198.51.100.1                       | 198.51.100.1
            10.0.0.1             | 198.51.100.7, 198.51.100.1         | 198.51.100.1
            10.0.0.1             | 198.51.100.7;198.51.100.1,10.2.3.4 | 198.51.100.1
            192.0.2.1            | 10.9.9.9, 198.51.100.1, 10.0.0.2   | 198.51.100.1
            192.0.2.2            | 198.51.100.1                       | 192.0.2.2
            10.0.0.1             | 10.0.0.3, 10.0.0.2                 | 10.0.0.3
            10.0.0.1             | 198.51.100.1:4711                  | 198.51.100.1
            10.0.0.1             | ::ffff:198.51.100.1                | 198.51.100.1
            ::ffff:10.0.0.1      | 198.51.100.1                       | 198.51.100.1
            fd00::1              | [2001:DB8:0:1::5]:443              | 2001:db8:0:1::/64
            2001:db8:0:1:a:b:c:d |                                    | 2001:db8:0:1::/64
            2001:db8:0:2::1      |                                    | 2001:db8:0:2::/64
            fe80::1%eth0         |                                    | fe80::/64
            10.0.0.1             | 198.51.100.1, unknown              | 10.0.0.1
            10.0.0.1             | 198.51.100.1,                      | 198.51.100.1
            10.0.0.1             | ,198.51.100.1 , ,10.0.0.2;;,       | 198.51.100.1
            10.0.0.1             | "[2001:db8::5]:443"                | 2001:db8::/64
            10.0.0.1             | "198.51.100.7, 198.51.100.1        | 198.51.100.1
            64:ff9b::203.0.113.7 |                                    | 203.0.113.7
            10.0.0.1             | 64:ff9b::198.51.100.1              | 198.51.100.1
            64:ff9b::10.0.0.1    | 198.51.100.1                       | 10.0.0.1
            64:ff9b:1::c633:6401 |                                    | 64:ff9b:1::c633:6401
            ::ffff:0:c633:6401   |                                    | 198.51.100.1
            2002:c633:6401:7::1  |                                    | 198.51.100.1
            2001:0:4136:e378:8000:63bf:3fff:fdd2 |                    | 192.0.2.45
            10.0.0.1             | proxy.invalid                      | 10.0.0.1
            10.0.0.1             | 198.51.100.0/24                    | 10.0.0.1
            10.0.0.1             | *                                  | 10.0.0.1
            not an address       | 198.51.100.1                       | unknown
            """)
    void theClientIsTheFirstStrangerFromTheRight(String peer, String forwardedFor, String client) {
        MockHttpServletRequest request = new MockHttpServletRequest();
        request.setRemoteAddr(peer);
        if (forwardedFor != null) {
            List.of(forwardedFor.split(";")).forEach(line -> request.addHeader("X-Forwarded-For", line));
        }

        assertThat(BEHIND_PROXIES.of(new ServletRequestView(request, null).addresses()))
                .isEqualTo(client);
    }

    @ParameterizedTest
    @ValueSource(strings = {"proxy.invalid", "10.0.0.0/33", "10.0.0.256", "10", "10.1", "10.0.0.0/"})
    void aTrustedProxyThatIsNoAddressStopsStartUp(String range) {
        assertThatThrownBy(() -> new ClientAddress(List.of(range)))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("trusted-proxies", range);
    }

    @RestController
    static class Mirror {
        private final KeyExpression ip;

        Mirror(KeyExpressions expressions) {
            ip = expressions.compile("#{ip}", null, "the mirror");
        }

        @GetMapping("/ip")
        String ip() {
            return ip.text(Call.of(CurrentRequest.get()));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "none,      '',        127.0.0.1",
        "native,    '',        198.51.100.2",
        "native,    127.0.0.1, 198.51.100.2",
        "framework, 127.0.0.1, 198.51.100.2"
    })
    void itAgreesWithBootsStrategyUnlessProxiesAreListed(String strategy, String trusted, String client) {
        try (WebApp app = WebApp.of(Mirror.class)
                .withAutoConfiguration(EmbeddedWebServerFactoryCustomizerAutoConfiguration.class)
                .with("server.forward-headers-strategy=" + strategy, "guard.rate-limit.trusted-proxies=" + trusted)
                .start()) {
            assertThat(app.http()
                            .header("X-Forwarded-For", "198.51.100.1, 198.51.100.2")
                            .get("/ip")
                            .body())
                    .isEqualTo(client);
        }
    }
}
