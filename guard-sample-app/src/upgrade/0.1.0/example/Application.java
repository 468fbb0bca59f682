package example;

import dev.guard.GuardException;
import dev.guard.ratelimit.Limit;
import dev.guard.spring.ratelimit.LimitResolver;
import dev.guard.spring.web.RefusalFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@SpringBootApplication
@RestController
public class Application {
    public static void main(String[] args) {
        SpringApplication.run(Application.class, args);
    }

    @Bean
    RefusalFormat envelope() {
        return (refusal, message, request) -> ResponseEntity.status(refusal.status())
                .body(Map.of(
                        "code", refusal.code(),
                        "refusal", refusal.refusal().name(),
                        "text", message,
                        "path", request.getRequestURI(),
                        "properties", refusal.properties()));
    }

    @Bean
    LimitResolver largerLimitsForPayingCallers() {
        return (name, key, configured) -> key.startsWith("paying")
                ? Limit.of(100, configured.rate(), configured.period()).name(name)
                : configured;
    }

    /** Where the core and the starter were loaded from. */
    @GetMapping("/jars")
    List<String> jars() {
        return Stream.of(GuardException.class, RefusalFormat.class)
                .map(type ->
                        type.getProtectionDomain().getCodeSource().getLocation().toString())
                .toList();
    }
}
