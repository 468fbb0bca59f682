package dev.guard.spring.internal.expression;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.session.GuardUser;
import dev.guard.spring.internal.SetupException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.HttpEntity;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.http.codec.multipart.Part;
import org.springframework.util.MultiValueMap;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.server.WebSession;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class UnreadArgumentsTest {
    record Attachments(List<FilePart> files) {}

    record Tree(int size, List<Tree> children) {}

    interface Methods {
        void body(@RequestBody Mono<String> body);

        void entity(HttpEntity<Flux<String>> body);

        void resource(@RequestPart InputStreamResource body);

        void streams(Optional<List<InputStream>> body);

        void lines(Stream<String> body);

        void parts(@RequestBody MultiValueMap<String, Part> body);

        void attachments(Attachments body);

        <T extends List<T>> void readable(
                int id, Tree tree, T nested, MultipartFile[] files, Mono<GuardUser> user, Mono<WebSession> session);
    }

    private static Method method(String name) {
        return Stream.of(Methods.class.getMethods())
                .filter(method -> method.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({
        "body, true, a Mono",
        "entity, true, a Flux",
        "resource, true, an InputStreamResource",
        "streams, false, an InputStream",
        "lines, false, a Stream",
        "parts, true, the content of a WebFlux Part",
        "attachments, false, the content of a WebFlux Part"
    })
    void aParameterThatIsReadOnlyLaterStopsStartUp(String name, boolean isHandler, String what) {
        assertThatThrownBy(() -> UnreadArguments.refuse(method(name), isHandler, "Shop"))
                .isInstanceOf(SetupException.class)
                .hasMessageContaining(
                        "Shop cannot compare its parameter body, because " + what + " is read only later");
    }

    @Test
    void whatCanBeComparedOrDoesNotCountPasses() {
        UnreadArguments.refuse(method("readable"), false, "Shop");
        UnreadArguments.refuse(method("attachments"), true, "Shop");
    }
}
