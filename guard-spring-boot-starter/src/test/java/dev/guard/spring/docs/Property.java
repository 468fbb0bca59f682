package dev.guard.spring.docs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.springframework.core.Conventions;

/** A property in the metadata that IDEs read. What the metadata does not give is empty. */
record Property(String name, String owner, String description, String defaultValue) {
    static final String LIMITS = "guard.rate-limit.limits";

    static List<Property> all() {
        List<Property> all = new ArrayList<>();
        for (JsonNode property : metadata().path("properties")) {
            if (property.has("deprecation")) {
                continue;
            }
            all.add(new Property(
                    property.path("name").asText(),
                    property.path("sourceType").asText(),
                    property.path("description").asText(),
                    property.path("defaultValue").asText()));
        }
        return all;
    }

    private static JsonNode metadata() {
        try {
            return new ObjectMapper()
                    .readTree(Page.read(Path.of("target/classes/META-INF/spring-configuration-metadata.json")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The last part of the name, as its field is called. */
    String field() {
        return Conventions.attributeNameToPropertyName(name.substring(name.lastIndexOf('.') + 1));
    }

    @Override
    public String toString() {
        return name;
    }
}
