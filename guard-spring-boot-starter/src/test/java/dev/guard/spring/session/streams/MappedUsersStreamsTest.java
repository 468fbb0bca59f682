package dev.guard.spring.session.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.session.GuardSecurity;
import dev.guard.spring.session.PrincipalMapper;
import dev.guard.spring.testing.WebApp;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.security.servlet.SecurityAutoConfiguration;
import org.springframework.boot.autoconfigure.security.servlet.SecurityFilterAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

class MappedUsersStreamsTest {

    static class Bridge {
        @Bean
        SecurityFilterChain chain(HttpSecurity http) throws Exception {
            return http.with(GuardSecurity.bridge(), Customizer.withDefaults())
                    .authorizeHttpRequests(routes -> routes.anyRequest().authenticated())
                    .build();
        }
    }

    @Test
    void aStreamClosesWhenTheMapperNoLongerFindsItsUserButNotWhenTheMapperFails() throws IOException {
        AtomicBoolean later = new AtomicBoolean();
        AtomicInteger failures = new AtomicInteger();
        PrincipalMapper mapper = user -> {
            if (later.get() && user.id().equals("unlucky")) {
                throw new IllegalStateException(
                        "The database is down, as this test wants: " + failures.incrementAndGet());
            }
            return later.get() ? null : "row " + user.id();
        };
        try (WebApp app = WebApp.of(Bridge.class, StreamsContract.Live.class, StreamsContract.Publishers.class)
                        .withBean(PrincipalMapper.class, () -> mapper)
                        .withAutoConfiguration(SecurityAutoConfiguration.class, SecurityFilterAutoConfiguration.class)
                        .with("guard.auth.secret=0123456789abcdef0123456789abcdef")
                        .start();
                Client deleted = events(app, "deleted");
                Client unlucky = events(app, "unlucky")) {
            later.set(true);

            assertThat(StreamsContract.withoutHeartbeats(deleted.toTheEnd())).isEqualTo("data:hello\n\n");
            await().until(() -> failures.get() > 0
                    && app.bean(StreamsContract.Live.class).of("deleted").get() == 0);
            app.bean(StreamsContract.Publishers.class)
                    .later
                    .tryEmitNext("goodbye")
                    .orThrow();
            unlucky.until("goodbye");
        }
    }

    private static Client events(WebApp app, String user) throws IOException {
        String token = app.bean(Sessions.class).login(Login.of(user)).accessToken();
        Client client = new Client(app.port(), "GET /events", "Authorization: Bearer " + token);
        client.until("hello");
        return client;
    }
}
