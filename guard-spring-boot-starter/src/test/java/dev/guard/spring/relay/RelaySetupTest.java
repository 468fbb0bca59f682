package dev.guard.spring.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.relay.internal.Destinations;
import dev.guard.spring.testing.WebApp;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.mock.http.client.MockClientHttpRequest;
import org.springframework.web.client.RestTemplate;

class RelaySetupTest {
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(WebApp.guard())
            .withPropertyValues(
                    "spring.application.name=orders",
                    "guard.store=memory",
                    "guard.auth.secret=0123456789abcdef0123456789abcdef-relay",
                    "guard.auth.relay-to[0]=tickets");

    static ClientHttpConnector jdkConnector(HttpClient.Redirect redirects) {
        return new JdkClientHttpConnector(
                HttpClient.newBuilder().followRedirects(redirects).build());
    }

    @ParameterizedTest
    @CsvSource({
        "orders, http://orders/a, true",
        "' Orders ', https://ORDERS:8443/a, true",
        "lb://order_service, http://order_service/a, true",
        "http://orders/, http://orders:8080, true",
        "orders:80, http://orders, true",
        "orders:443, https://orders, true",
        "[::1]:8080, http://[::1]:8080/, true",
        "orders:8443, https://orders, false",
        "https://orders, http://orders, false",
        "orders, http://orders.example, false",
        "orders, http://my-orders, false",
        "orders, http://orders@other.example, false",
        "orders, http://orders:80@other_example, false",
        "orders, http://other.example/orders, false",
        "orders, /orders, false"
    })
    void anEntryMatchesItsWholeHostAndAnyPortThatItNames(String entry, URI url, boolean matches) {
        assertThat(new Destinations(List.of(entry), new SetupMistakes()).has(url))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"*", "*.internal", "orders/api", "a b", "orders:x", "orders:70000", "${HOST}", "me:pw@orders"})
    void anEntryThatIsNoHostIsRefused(String entry) {
        SetupMistakes mistakes = new SetupMistakes();

        assertThat(new Destinations(List.of(entry), mistakes).has(URI.create("http://orders")))
                .isFalse();
        assertThat(mistakes.judge().orElseThrow())
                .hasMessageContaining("guard.auth.relay-to")
                .hasMessageNotContaining("pw@");
    }

    @Test
    void tokensNeverFollowARedirectFromHttpsToHttp() {
        Destinations listed = new Destinations(List.of("orders"), new SetupMistakes());

        assertThat(listed.admitsRedirect(URI.create("https://orders"), URI.create("http://orders")))
                .isFalse();
        assertThat(listed.admitsRedirect(URI.create("http://orders"), URI.create("https://orders")))
                .isTrue();
    }

    @Test
    void aBadEntryAndAMissingNameStopStartUpTogether() {
        ApplicationContextRunner wrong =
                runner.withPropertyValues("guard.auth.relay-to[0]=*", "spring.application.name=");

        assertStops(wrong, "not a service's name");
        assertStops(wrong, "Set spring.application.name");
    }

    @Test
    void underLazyInitializationTheRelaysMistakesAreListedWithTheOthers() {
        runner.withInitializer(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
                .withPropertyValues("guard.auth.relay-to[0]=*", "spring.application.name=", "guard.auth.token-ttl=30")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll("not a service's name", "Set spring.application.name", "token-ttl"));
    }

    @Test
    void aClientThatMayLeakFailsOnlyWhenItCallsAListedService() {
        runner.withBean(ClientHttpConnector.class, () -> jdkConnector(HttpClient.Redirect.NORMAL))
                .withBean(RestTemplate.class, () -> new RestTemplate((url, method) -> new MockClientHttpRequest() {}))
                .run(context -> assertThatThrownBy(
                                () -> context.getBean(RestTemplate.class).delete("http://tickets/"))
                        .hasMessageContaining("may follow a redirect"));
    }

    @Test
    void noClientLibraryIsNeeded() {
        runner.withClassLoader(new FilteredClassLoader("feign", "org.springframework.web.reactive"))
                .run(context -> assertThat(context).hasBean("guardRestRelay").doesNotHaveBean("guardFeignRelay"));
    }

    @Test
    void withAnEmptyListNoClientIsTouched() {
        runner.withPropertyValues("guard.auth.relay-to[0]=")
                .withBean(RestTemplate.class)
                .run(context -> assertThat(context.getBean(RestTemplate.class).getInterceptors())
                        .isEmpty());
    }

    private static void assertStops(ApplicationContextRunner runner, String words) {
        runner.run(context -> assertThat(context).getFailure().hasStackTraceContaining(words));
    }
}
