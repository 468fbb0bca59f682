package dev.guard.spring.internal.aot;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.ClassUtils;

/** Names what Guard and its libraries load by name or by reflection, which a native image would otherwise leave out. */
final class GuardRuntimeHints implements RuntimeHintsRegistrar {
    /** Each entry is a folder, and a pattern for the names of the classes in it and below it. */
    private static final List<Classes> REFLECTED = List.of(
            // JSON libraries, key expressions and Boot's binder read many of them. A list would soon miss one.
            new Classes("dev/guard", "(?!spring\\.test\\.)[\\w.]+(\\$[A-Z]\\w*)*"),
            // jjwt's API finds these by name.
            new Classes("io/jsonwebtoken/impl", ".*\\.(Standard\\w+|\\w+Bridge)|.*Builder\\$Supplier"),
            // Caffeine has a cache class and an entry class for each set of options, and spells them in their names.
            new Classes("com/github/benmanes/caffeine/cache", "[SW][SI]L?(M[SW])?A?W?|[PF][SW]A?W?(M[SW])?"));

    /** The one class of which Guard calls a private method. */
    private static final String WEBFLUX_ADAPTER =
            "org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter";

    /** Other libraries' classes, of which Guard finds a field or a method by name. */
    private static final List<String> LOOKED_INTO = List.of(
            "com.alibaba.druid.pool.DruidDataSource",
            "com.zaxxer.hikari.HikariDataSource",
            "feign.FeignException",
            "feign.hc5.ApacheHttp5Client",
            "jakarta.servlet.http.Part",
            "org.apache.commons.dbcp2.BasicDataSource",
            "org.apache.ibatis.session.SqlSession",
            "org.apache.tomcat.jdbc.pool.DataSource",
            "org.hibernate.engine.spi.EntityEntry",
            "org.hibernate.engine.spi.PersistenceContext",
            "org.hibernate.engine.spi.SessionImplementor",
            "org.hibernate.persister.entity.EntityPersister",
            "org.mybatis.spring.SqlSessionHolder",
            "org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory",
            "org.springframework.boot.web.embedded.tomcat.ConfigurableTomcatWebServerFactory",
            "org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration",
            "org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory",
            "org.springframework.http.HttpHeaders",
            "org.springframework.jdbc.datasource.ConnectionHolder",
            "org.springframework.web.client.RestClientResponseException",
            "org.springframework.web.context.request.RequestContextHolder",
            "org.springframework.web.filter.ForwardedHeaderFilter",
            "org.springframework.web.multipart.MultipartFile",
            "org.springframework.web.reactive.function.client.WebClientResponseException",
            WEBFLUX_ADAPTER,
            "org.springframework.web.socket.server.support.WebSocketHttpRequestHandler",
            "org.springframework.web.socket.sockjs.support.SockJsHttpRequestHandler");

    /** Interfaces that Guard implements with a proxy, because they differ between the versions that it links on. */
    private static final List<String> PROXIED = List.of(
            "org.springframework.boot.restclient.RestClientCustomizer",
            "org.springframework.boot.restclient.RestTemplateCustomizer",
            "org.springframework.boot.web.client.RestClientCustomizer",
            "org.springframework.boot.web.client.RestTemplateCustomizer",
            "org.springframework.boot.web.reactive.function.client.WebClientCustomizer",
            "org.springframework.boot.webclient.WebClientCustomizer",
            "org.springframework.cloud.gateway.filter.headers.HttpHeadersFilter",
            "org.springframework.cloud.gateway.server.mvc.filter.HttpHeadersFilter$RequestHttpHeadersFilter",
            "org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration",
            "org.springframework.web.reactive.function.server.RequestPredicates$Visitor",
            "org.springframework.web.reactive.function.server.RouterFunctions$Visitor",
            "org.springframework.web.servlet.function.RequestPredicates$Visitor",
            "org.springframework.web.servlet.function.RouterFunctions$Visitor");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        hints.resources()
                .registerPattern("dev/guard/**/*.lua")
                .registerPattern("dev/guard/**/*.sql")
                .registerPattern("dev/guard/**/*.properties")
                .registerPattern("META-INF/spring/dev.guard.*")
                .registerResourceBundle("dev.guard.spring.web.refusals");
        Stream.concat(REFLECTED.stream().flatMap(classes -> classes.find(loader)), present(LOOKED_INTO, loader))
                .forEach(name -> hints.reflection()
                        .registerType(
                                TypeReference.of(name),
                                MemberCategory.INVOKE_DECLARED_CONSTRUCTORS,
                                MemberCategory.INVOKE_PUBLIC_METHODS,
                                MemberCategory.DECLARED_FIELDS));
        hints.reflection().registerTypeIfPresent(loader, WEBFLUX_ADAPTER, MemberCategory.INVOKE_DECLARED_METHODS);
        present(PROXIED, loader).forEach(name -> hints.proxies().registerJdkProxy(TypeReference.of(name)));
    }

    private static Stream<String> present(List<String> names, @Nullable ClassLoader loader) {
        return names.stream().filter(name -> ClassUtils.isPresent(name, loader));
    }

    private record Classes(String folder, String namePattern) {
        Stream<String> find(@Nullable ClassLoader loader) {
            List<String> names = new ArrayList<>();
            try {
                for (Resource file : new PathMatchingResourcePatternResolver(loader)
                        .getResources("classpath*:" + folder + "/**/*.class")) {
                    String path = file.getURI().getSchemeSpecificPart();
                    names.add(path.substring(path.lastIndexOf(folder + "/"), path.lastIndexOf(".class"))
                            .replace('/', '.'));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return names.stream()
                    .filter(name -> name.substring(folder.length() + 1).matches(namePattern));
        }
    }
}
