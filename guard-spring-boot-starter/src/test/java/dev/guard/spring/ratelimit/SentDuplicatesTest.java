package dev.guard.spring.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonView;
import dev.guard.spring.annotation.RejectDuplicates;
import dev.guard.spring.testing.WebApp;
import dev.guard.testing.Http;
import jakarta.servlet.http.Part;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.web.reactive.WebSessionIdResolverAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.MultipartAutoConfiguration;
import org.springframework.core.MethodParameter;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpEntity;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.codec.multipart.FilePart;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RequestPart;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.multipart.MultipartHttpServletRequest;
import org.springframework.web.reactive.BindingContext;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.result.method.annotation.ArgumentResolverConfigurer;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.method.annotation.RequestBodyAdviceAdapter;
import reactor.core.publisher.Mono;

/** On a controller, two calls are the same if the client sent the same for their arguments. */
class SentDuplicatesTest {

    public static class Order {
        private final long createTime = System.nanoTime();
        private final List<String> tags = new ArrayList<>();
        private String item = "";

        public long getCreateTime() {
            return createTime;
        }

        public List<String> getTags() {
            return tags;
        }

        public String getItem() {
            return item;
        }

        public void setItem(String item) {
            this.item = item;
        }
    }

    /** Made from a parameter's text, as Spring Data makes an entity of its id. */
    public static class Row extends Order {
        public Row(String text) {}
    }

    /** The application's own resolver makes it from a header. */
    record Device(String id) {}

    static class Ledger {
        @RejectDuplicates(within = "1h")
        public void book(Object amount) {}
    }

    @RestController
    static class Orders {
        private final Ledger ledger;

        Orders(Ledger ledger) {
            this.ledger = ledger;
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/body")
        String body(@RequestBody Order order, @RequestHeader Map<String, String> headers) {
            return order.item;
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/mono")
        Mono<String> mono(@RequestBody Order order) {
            return Mono.just(order.item);
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/entity")
        String entity(HttpEntity<Order> order) {
            return order.getBody().item;
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/untyped")
        void untyped(@RequestBody Map<String, Object> body) {}

        @RejectDuplicates(within = "1h")
        @PostMapping("/form/{shop}")
        String form(Order order) {
            return order.item;
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/rows/{row}")
        void rows(@PathVariable Row row, @RequestParam Row other) {}

        @RejectDuplicates(within = "1h")
        @PostMapping("/device")
        void device(Device device) {}

        @RejectDuplicates(within = "1h")
        @PostMapping("/json-part")
        String jsonPart(@RequestPart Order file) {
            return file.item;
        }

        @RejectDuplicates(key = "#order.item", within = "1h")
        @PostMapping("/keyed")
        void keyed(@RequestBody Order order) {}

        @RejectDuplicates(within = "1h")
        @PostMapping("/batch")
        void batch(@RequestBody List<Object> amounts) {
            amounts.forEach(ledger::book);
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Contract {
        private WebApp app;

        /** Each test has an address of its own, and so is a caller of its own. */
        Http http;

        private int tests;

        abstract WebApp app();

        abstract String sessionCookie();

        @BeforeAll
        void start() {
            app = app().with("guard.rate-limit.trusted-proxies=127.0.0.1").start();
        }

        @BeforeEach
        void becomeANewCaller() {
            http = app.http().header("X-Forwarded-For", "203.0.113." + ++tests);
        }

        @AfterAll
        void stop() {
            app.close();
        }

        static List<Integer> statuses(Http.Response... answers) {
            return Stream.of(answers).map(Http.Response::status).toList();
        }

        /** As a browser sends it, with a new boundary each time. */
        Http.Response upload(String path, String fileName, String content) {
            String boundary = UUID.randomUUID().toString();
            String body = """
                    --%1$s
                    Content-Disposition: form-data; name="_csrf"

                    %1$s
                    --%1$s
                    Content-Disposition: form-data; name="file"; filename="%2$s"
                    Content-Type: application/json

                    %3$s
                    --%1$s--
                    """.formatted(boundary, fileName, content).replace("\n", "\r\n");
            return http.header("Content-Type", "multipart/form-data; boundary=" + boundary)
                    .post(path, body);
        }

        void uploadsCompareByNameAndContent(String path) {
            // Both stacks keep the large ones in files.
            for (String start : List.of("", "x".repeat(300_000))) {
                assertThat(upload(path, "a.txt", start + "1").body()).isEqualTo(start + "1");
                assertThat(upload(path, "a.txt", start + "1").code()).isEqualTo("duplicate_request");
                assertThat(upload(path, "a.txt", start + "2").body()).isEqualTo(start + "2");
                assertThat(upload(path, "b.txt", start + "2").status()).isEqualTo(200);
            }
        }

        @ParameterizedTest
        @ValueSource(strings = {"/body", "/mono", "/entity"})
        void aBodyComparesByItsBytesWhateverItsClassAdds(String path) {
            assertThat(http.post(path, Map.of("item", "tea")).body()).isEqualTo("tea");

            assertThat(http.header("X-Trace", "2")
                            .post(path + "?_t=2", Map.of("item", "tea"))
                            .code())
                    .isEqualTo("duplicate_request");
            assertThat(http.post(path, Map.of("item", "ink")).body()).isEqualTo("ink");
        }

        @Test
        void aNumberIsNotItsText() {
            assertThat(statuses(
                            http.post("/untyped", "{\"id\":1}"),
                            http.post("/untyped", "{\"id\":\"1\"}"),
                            http.post("/untyped", "{\"id\":1}")))
                    .containsExactly(200, 200, 409);
        }

        @Test
        void aFormComparesByItsBoundParametersAndItsPath() {
            Http form = http.header("Content-Type", "application/x-www-form-urlencoded");
            assertThat(form.post("/form/1", "item=tea&tags[0]=a&_csrf=1").body())
                    .isEqualTo("tea");

            assertThat(statuses(
                            form.post("/form/1?_t=2", "_csrf=2&tags[0]=a&item=tea"),
                            form.post("/form/1?item=tea", "tags[0]=a"),
                            form.post("/form/1", "item=ink&tags[0]=a"),
                            form.post("/form/1", "item=tea&tags[0]=b"),
                            form.post("/form/2", "item=tea&tags[0]=a")))
                    .containsExactly(409, 409, 200, 200, 200);
        }

        @Test
        void aPropertyThatAHeaderFillsCounts() {
            assertThat(http.header("Item", "tea").post("/form/1").body()).isEqualTo("tea");

            assertThat(statuses(
                            http.header("Item", "tea").post("/form/1"),
                            http.header("Item", "ink").post("/form/1")))
                    .containsExactly(409, 200);
        }

        @Test
        void anObjectMadeFromAParameterComparesByThatText() {
            assertThat(Stream.of("1?other=1", "1?other=1", "2?other=1", "1?other=2")
                            .map(end -> http.post("/rows/" + end).status()))
                    .containsExactly(200, 409, 200, 200);
        }

        @Test
        void anArgumentFromTheApplicationsOwnResolverComparesByItsValue() {
            assertThat(Stream.of("a", "a", "b")
                            .map(id ->
                                    http.header("X-Device", id).post("/device").status()))
                    .containsExactly(200, 409, 200);
        }

        @Test
        void aPartThatIsConvertedComparesByItsBytes() {
            assertThat(upload("/json-part", "blob", "{\"item\":\"tea\"}").body())
                    .isEqualTo("tea");

            assertThat(statuses(
                            upload("/json-part", "blob", "{\"item\":\"tea\"}"),
                            upload("/json-part", "blob", "{\"item\":\"ink\"}")))
                    .containsExactly(409, 200);
        }

        @Test
        void aSessionIdGoesBeforeTheAddress() {
            Http ann = http.header("Cookie", sessionCookie() + "=ann");

            assertThat(Stream.of(
                                    ann,
                                    http.header("Cookie", sessionCookie() + "=bob"),
                                    http,
                                    ann.header("X-Forwarded-For", "198.51.100.1"),
                                    http.header("Cookie", "theme=dark"))
                            .map(caller -> caller.post("/untyped", "{}").status()))
                    .containsExactly(200, 200, 200, 409, 409);
        }

        @Test
        void tenantsAreApartUnlessTheAnnotationHasAKey() {
            List<Http> callers = List.of(
                    http.header("tenant-id", "1"),
                    http.header("Tenant-ID", "1"),
                    http.header("tenant-id", "2"),
                    http.header("X-Tenant-Id", "3"),
                    http.header("X-Tenant-Id", "4"));

            assertThat(callers)
                    .map(each -> each.post("/untyped", "{}").status())
                    .containsExactly(200, 409, 200, 200, 200);
            assertThat(callers)
                    .map(each -> each.post("/keyed", "{}").status())
                    .containsExactly(200, 409, 409, 409, 409);
        }

        @Test
        void aMethodThatTheHandlerCallsComparesItsOwnArgumentsAndTheirTypes() {
            assertThat(statuses(http.post("/batch", "[1, \"1\", 2]"), http.post("/batch", "[2]")))
                    .containsExactly(200, 409);
        }
    }

    @EnableAsync
    @RestController
    static class ServletRoutes {
        record Attachment(MultipartFile file) {}

        interface Public {}

        static class Profile {
            @JsonView(Public.class)
            public String name = "";

            @JsonView(Profile.class)
            public String role = "member";
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/row")
        void row(Row row) {}

        @RejectDuplicates(within = "1h")
        @PostMapping("/named-row")
        void namedRow(@ModelAttribute("id") Row row) {}

        @RejectDuplicates(within = "1h")
        @PostMapping("/file")
        byte[] file(@RequestParam MultipartFile file) throws IOException {
            return file.getBytes();
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/part")
        byte[] part(List<Part> file) throws IOException {
            try (InputStream content = file.get(0).getInputStream()) {
                return content.readAllBytes();
            }
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/attachment")
        byte[] attachment(Attachment form) throws IOException {
            return form.file().getBytes();
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/request")
        byte[] request(MultipartHttpServletRequest request) throws IOException {
            return request.getFile("file").getBytes();
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/profile")
        String profile(@JsonView(Public.class) @RequestBody Profile profile) {
            return profile.name + " " + profile.role;
        }

        @Async
        @RejectDuplicates(within = "1h")
        @PostMapping("/async")
        CompletableFuture<String> async(@RequestBody Order order) {
            return CompletableFuture.completedFuture(order.item);
        }
    }

    /** Stands for a cipher: it drops a nonce that the client has put before the JSON. */
    @ControllerAdvice
    static class Decrypting extends RequestBodyAdviceAdapter {
        @Override
        public boolean supports(MethodParameter parameter, Type type, Class<? extends HttpMessageConverter<?>> by) {
            return true;
        }

        @Override
        public HttpInputMessage beforeBodyRead(
                HttpInputMessage sent,
                MethodParameter parameter,
                Type type,
                Class<? extends HttpMessageConverter<?>> by) {
            return new HttpInputMessage() {
                @Override
                public InputStream getBody() throws IOException {
                    String text = new String(sent.getBody().readAllBytes(), StandardCharsets.UTF_8);
                    return new ByteArrayInputStream(
                            text.replaceFirst("^nonce\\d", "").getBytes(StandardCharsets.UTF_8));
                }

                @Override
                public HttpHeaders getHeaders() {
                    return sent.getHeaders();
                }
            };
        }
    }

    static class ServletDevices implements WebMvcConfigurer, HandlerMethodArgumentResolver {
        @Override
        public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
            resolvers.add(this);
        }

        @Override
        public boolean supportsParameter(MethodParameter parameter) {
            return parameter.getParameterType() == Device.class;
        }

        @Override
        public Object resolveArgument(
                MethodParameter parameter,
                ModelAndViewContainer model,
                NativeWebRequest request,
                WebDataBinderFactory binders) {
            return new Device(request.getHeader("X-Device"));
        }
    }

    @Nested
    class OnSpringMvc extends Contract {
        @Override
        WebApp app() {
            return WebApp.of(Orders.class, Ledger.class, ServletRoutes.class, Decrypting.class, ServletDevices.class)
                    .withAutoConfiguration(MultipartAutoConfiguration.class);
        }

        @Override
        String sessionCookie() {
            return "JSESSIONID";
        }

        @ParameterizedTest
        @ValueSource(strings = {"/file", "/part", "/attachment", "/request"})
        void anUploadComparesByItsNameAndContent(String path) {
            uploadsCompareByNameAndContent(path);
        }

        @ParameterizedTest
        @ValueSource(strings = {"/row?row=", "/named-row?id="})
        void aFormThatIsConvertedFromOneParameterComparesByIt(String start) {
            assertThat(statuses(http.post(start + 1), http.post(start + 2), http.post(start + 1)))
                    .containsExactly(200, 200, 409);
        }

        @Test
        void aBodyThatAdviceDecryptsComparesByItsPlainText() {
            assertThat(statuses(http.post("/body", "nonce1{}"), http.post("/body", "nonce2{}")))
                    .containsExactly(200, 409);
        }

        @Test
        void aJsonViewStillKeepsAFieldFromTheClient() {
            Map<String, String> profile = Map.of("name", "ann", "role", "admin");

            assertThat(http.post("/profile", profile).body()).isEqualTo("ann member");
            assertThat(http.post("/profile", profile).status()).isEqualTo(409);
        }

        @Test
        void anAsyncHandlerComparesWhatWasSentToo() {
            assertThat(statuses(http.post("/async", "{}"), http.post("/async", "{}")))
                    .containsExactly(200, 409);
        }
    }

    @RestController
    static class ReactiveRoutes {
        record Enclosure(FilePart file) {}

        private static Mono<String> textOf(FilePart file) {
            return DataBufferUtils.join(file.content()).map(all -> all.toString(StandardCharsets.UTF_8));
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/file")
        Mono<String> file(@RequestPart("file") FilePart upload) {
            return textOf(upload);
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/later")
        Mono<String> later(@RequestPart Mono<FilePart> file) {
            return file.flatMap(ReactiveRoutes::textOf);
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/attachment")
        Mono<String> attachment(Enclosure form) {
            return textOf(form.file());
        }

        @RejectDuplicates(within = "1h")
        @PostMapping("/raw")
        Mono<String> raw(@RequestParam String id, ServerWebExchange exchange) {
            return DataBufferUtils.join(exchange.getRequest().getBody())
                    .map(all -> all.toString(StandardCharsets.UTF_8));
        }
    }

    static class ReactiveDevices
            implements WebFluxConfigurer, org.springframework.web.reactive.result.method.HandlerMethodArgumentResolver {
        @Override
        public void configureArgumentResolvers(ArgumentResolverConfigurer resolvers) {
            resolvers.addCustomResolver(this);
        }

        @Override
        public boolean supportsParameter(MethodParameter parameter) {
            return parameter.getParameterType() == Device.class;
        }

        @Override
        public Mono<Object> resolveArgument(
                MethodParameter parameter, BindingContext binding, ServerWebExchange exchange) {
            return Mono.just(new Device(exchange.getRequest().getHeaders().getFirst("X-Device")));
        }
    }

    @Nested
    class OnWebFlux extends Contract {
        @Override
        WebApp app() {
            return WebApp.of(Orders.class, Ledger.class, ReactiveRoutes.class, ReactiveDevices.class)
                    .onWebFlux()
                    .withAutoConfiguration(WebSessionIdResolverAutoConfiguration.class)
                    .with("server.reactive.session.cookie.name=" + sessionCookie());
        }

        @Override
        String sessionCookie() {
            return "SHOP";
        }

        @ParameterizedTest
        @ValueSource(strings = {"/file", "/later", "/attachment"})
        void anUploadComparesByItsNameAndContent(String path) {
            uploadsCompareByNameAndContent(path);
        }

        @Test
        void aBodyThatTheMethodReadsByItselfIsStillThere() {
            assertThat(upload("/raw?id=1", "a.txt", "tea").body()).contains("tea");
        }
    }
}
