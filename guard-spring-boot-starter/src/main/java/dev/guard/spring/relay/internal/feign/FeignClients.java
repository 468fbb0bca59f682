package dev.guard.spring.relay.internal.feign;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.guard.spring.relay.internal.Internals;
import feign.Client;
import feign.Request;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Turns a Feign client's redirects off, and finds the clients on which that has no effect. */
final class FeignClients {
    private FeignClients() {}

    /**
     * The same options, but for redirects and one millisecond. Feign's {@code Http2Client} takes a JDK client with {@code
     * Redirect.NORMAL} for one that follows no redirect, and replaces it only if its connect timeout is another than the
     * options'. No configuration ends on that millisecond, and this reaches the client through any wrapper.
     */
    static Request.Options withoutRedirects(Request.Options options) {
        int connect = options.connectTimeoutMillis();
        return new Request.Options(
                connect > 1 ? connect - 1 : connect,
                TimeUnit.MILLISECONDS,
                options.readTimeout(),
                options.readTimeoutUnit(),
                false);
    }

    /** The client, itself or one that it wraps, that never asks whether it may follow a redirect; null if there is none. */
    static @Nullable Class<?> deafToOptions(Client client) {
        return deafToOptions(client, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    private static @Nullable Class<?> deafToOptions(Object client, Set<Object> seen) {
        if (!seen.add(client)) {
            return null;
        }
        Object target = AopProxyUtils.getSingletonTarget(client);
        if (target != null) {
            return deafToOptions(target, seen);
        }
        List<String> delegates = new ArrayList<>();
        ReflectionUtils.doWithFields(
                client.getClass(),
                field -> delegates.add(field.getName()),
                field -> Client.class.isAssignableFrom(field.getType())
                        || field.getGenericType().getTypeName().contains("feign.Client>"));
        for (String field : delegates) {
            Class<?> deaf =
                    Internals.read(client, field) instanceof Client delegate ? deafToOptions(delegate, seen) : null;
            if (deaf != null) {
                return deaf;
            }
        }
        return delegates.isEmpty() && !asksOptions(client.getClass()) ? client.getClass() : null;
    }

    /** Feign's own clients ask, but for those on JAX-RS. A mock sends nothing. Of others, their code tells. */
    private static boolean asksOptions(Class<?> client) {
        for (Class<?> type = client; type != null && type != Object.class; type = type.getSuperclass()) {
            if (type.getName().matches("feign\\.(?!jaxrs).*|.*MockitoMock.*")
                    || codeOf(type.isHidden() ? type.getNestHost() : type).contains("isFollowRedirects")) {
                return true;
            }
        }
        return false;
    }

    private static String codeOf(Class<?> type) {
        try (InputStream file = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
            return file == null ? "" : new String(file.readAllBytes(), ISO_8859_1);
        } catch (IOException unreadable) {
            return "";
        }
    }
}
