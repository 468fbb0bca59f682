package dev.guard.spring.openapi.internal;

import dev.guard.session.internal.ServiceTokens;
import io.swagger.v3.oas.models.security.SecurityScheme;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** How a client sends a token: the header's name, the word before the token, which may be empty, and the token's kind. */
record TokenScheme(String header, String word, String kind) {
    static final TokenScheme SERVICE = new TokenScheme(ServiceTokens.HEADER, "", "service");

    private static final String STANDARD_HEADER = "Authorization";
    private static final String STANDARD_WORD = "Bearer";

    static TokenScheme of(Environment environment) {
        Binder binder = Binder.get(environment);
        return new TokenScheme(
                binder.bind("guard.auth.header.name", String.class)
                        .orElseGet(() -> STANDARD_HEADER)
                        .strip(),
                binder.bind("guard.auth.header.scheme", String.class)
                        .orElseGet(() -> STANDARD_WORD)
                        .strip(),
                "access");
    }

    SecurityScheme describe() {
        if (header.equalsIgnoreCase(STANDARD_HEADER) && word.equalsIgnoreCase(STANDARD_WORD)) {
            return new SecurityScheme()
                    .type(SecurityScheme.Type.HTTP)
                    .scheme("bearer")
                    .bearerFormat("JWT");
        }
        return new SecurityScheme()
                .type(SecurityScheme.Type.APIKEY)
                .in(SecurityScheme.In.HEADER)
                .name(header)
                .description((word + " <" + kind + " token>").strip());
    }
}
