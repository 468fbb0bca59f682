package dev.guard.spring.internal.expression;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.gate.Permit;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.spring.GuardContext;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.SeckillGate;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@ExtendWith(OutputCaptureExtension.class)
class KeysOverHttpTest {
    private static WebApp app;

    static class Line {
        public String sku;
    }

    record Order(Date date, String trainCode) {}

    @Entity(name = "product")
    public static class Product {
        @Id
        long id = 7;

        int stock;

        @ElementCollection
        Set<String> tags = new HashSet<>();
    }

    @RestController
    static class Routes {
        @PostMapping("/cart")
        @RateLimiter(key = "${app.region}:#{#items}", capacity = 1, rate = 1, period = "1h", message = "${app.text}")
        String cart(@RequestBody List<Line> items) {
            return "ok";
        }

        @PostMapping("/names")
        @RateLimiter(key = "#body['name'].strip()", capacity = 9, rate = 9)
        String name(@RequestBody Map<String, Object> body) {
            return "ok";
        }

        @GetMapping("/coupon")
        @RateLimiter(key = "#code ?: ip", capacity = 1, rate = 1, period = "1h")
        String coupon(@RequestParam Optional<String> code) {
            return "ok";
        }

        @PostMapping("/moment")
        @SeckillGate(key = "#{#order.date}:#{#order.trainCode}", member = "#{ip}")
        String byMoment(@RequestBody Order order) {
            return "ok";
        }

        @PostMapping("/day")
        @SeckillGate(key = "#{date(#order.date)}:#{#order.trainCode}")
        Permit byDay(@RequestBody Order order) {
            return GuardContext.currentPermit();
        }

        @Bean
        static PersistenceManagedTypes managedTypes() {
            return PersistenceManagedTypes.of(Product.class.getName());
        }
    }

    @BeforeAll
    static void start() {
        app = WebApp.of(Routes.class)
                .withDatabase("jdbc:h2:mem:keys;DB_CLOSE_DELAY=-1")
                .withAutoConfiguration(HibernateJpaAutoConfiguration.class)
                .with("guard.zone=GMT+8", "spring.jackson.time-zone=GMT+8", "app.region=north", "app.text=Slow down")
                .with("guard.auth.secret=" + "s".repeat(32), "guard.auth.mode=annotated")
                .with("logging.level.dev.guard.spring.internal.expression=info")
                .with("spring.jpa.open-in-view=false", "spring.jpa.hibernate.ddl-auto=create")
                .start();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void aListOfObjectsIsLimitedByItsContentWithTheResolvedMessage() {
        assertThat(app.http().post("/cart", List.of(Map.of("sku", "tea"))).status())
                .isEqualTo(200);
        assertThat(app.http()
                        .post("/cart", List.of(Map.of("sku", "tea")))
                        .json()
                        .path("detail")
                        .asText())
                .isEqualTo("Slow down");
        assertThat(app.http().post("/cart", List.of(Map.of("sku", "rice"))).status())
                .isEqualTo(200);
    }

    @Test
    void anOddValueIsA400AndIsLoggedOnceWithoutTheValue(CapturedOutput output) {
        for (Object name : List.of(424242, true, List.of("a"), Map.of("a", 1))) {
            Http.Response response = app.http().post("/names", Map.of("name", name));

            assertThat(response.status()).isEqualTo(400);
            assertThat(response.code()).isEqualTo("invalid_request");
        }
        assertThat(output.getAll())
                .containsOnlyOnce("could not use a caller's value")
                .doesNotContain("424242");
    }

    @Test
    void anAbsentOptionalTakesTheFallback() {
        assertThat(Stream.of("", "", "?code=a")
                        .map(query -> app.http().get("/coupon" + query).status()))
                .containsExactly(200, 429, 200);
    }

    @Test
    void aDateShowsInTheRefusalAsAMomentAndDateGivesItsDay() {
        app.bean(Gates.class).open(GateSpec.of("2031-01-31:G1", 5));
        Http ann = app.http()
                .bearer(app.bean(Sessions.class).login(Login.of("ann")).accessToken());
        Map<String, String> order = Map.of("date", "2031-01-31", "trainCode", "G1");

        assertThat(ann.post("/moment", order).json().path("reason").asText())
                .isEqualTo("no gate has the key 2031-01-30T16:00:00Z:G1");
        assertThat(ann.post("/day", order).json().path("key").asText()).isEqualTo("2031-01-31:G1");
    }

    @Test
    void aStoredEntityIsItsIdWhetherLoadedOrLazyOrDetached() {
        List<Product> forms = new ArrayList<>();
        try (EntityManager entities = app.bean(EntityManagerFactory.class).createEntityManager()) {
            entities.getTransaction().begin();
            entities.persist(new Product());
            entities.getTransaction().commit();
            entities.clear();
            forms.add(entities.getReference(Product.class, 7L));
            assertThat(ValueText.of(forms.get(0))).isEqualTo("Product{id=7}");
            assertThat(Hibernate.isInitialized(forms.get(0))).isFalse();

            entities.clear();
            forms.add(entities.getReference(Product.class, 7L));
            assertThat(ValueText.of(List.of(forms.get(1)))).isEqualTo("[Product{id=7}]");

            entities.clear();
            forms.add(entities.find(Product.class, 7L));
            forms.get(2).stock++;
            assertThat(ValueText.of(List.of(forms.get(2)))).isEqualTo("[Product{id=7}]");
            assertThat(Hibernate.isInitialized(forms.get(2).tags)).isFalse();
        }

        assertThat(ValueText.of(forms)).isEqualTo("[Product{id=7}, Product{id=7}, Product{id=7}]");
    }
}
