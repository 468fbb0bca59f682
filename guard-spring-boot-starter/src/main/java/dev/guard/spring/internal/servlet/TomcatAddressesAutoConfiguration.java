package dev.guard.spring.internal.servlet;

import dev.guard.spring.internal.request.ClientAddress;
import dev.guard.spring.internal.request.RequestView.Addresses;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.Collections;
import java.util.Objects;
import org.apache.catalina.Container;
import org.apache.catalina.Pipeline;
import org.apache.catalina.Valve;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.RemoteIpValve;
import org.apache.catalina.valves.ValveBase;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Keeps a request's addresses as they arrived, for {@code trusted-proxies} to judge. With {@code native} forwarding, Tomcat
 * replaces them before any filter runs, and believes every private address.
 */
@AutoConfiguration
@ConditionalOnWebApplication
@ConditionalOnClass(
        name = {"org.apache.catalina.Valve", "org.springframework.boot.web.server.WebServerFactoryCustomizer"})
public final class TomcatAddressesAutoConfiguration {

    @Bean
    Installer guardTomcatAddresses(ClientAddress address) {
        return new Installer(address);
    }

    /** It comes before Boot's customizer, so that its valve comes before the one that reads the headers. */
    record Installer(ClientAddress address) implements WebServerFactoryCustomizer<WebServerFactory>, Ordered {
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        /** The interface's package differs between Boot 3 and 4. */
        @Override
        public void customize(WebServerFactory factory) {
            for (Class<?> type : ClassUtils.getAllInterfaces(factory)) {
                if (address.hasProxies() && type.getSimpleName().equals("ConfigurableTomcatWebServerFactory")) {
                    Object valves = new Valve[] {new NotingValve()};
                    ReflectionUtils.invokeMethod(
                            ClassUtils.getMethod(type, "addEngineValves", Valve[].class), factory, valves);
                }
            }
        }
    }

    private static final class NotingValve extends ValveBase {
        private @Nullable Valve readerOfHeaders;

        NotingValve() {
            super(/* asyncSupported= */ true);
        }

        /**
         * Boot 4.2 adds the valve that reads the headers before all others, and a pipeline can only be appended to. So this
         * one takes that valve's place, and calls it.
         */
        @Override
        public void setContainer(@Nullable Container engine) {
            super.setContainer(engine);
            if (engine != null) {
                Pipeline pipeline = engine.getPipeline();
                for (Valve earlier : pipeline.getValves()) {
                    if (earlier instanceof RemoteIpValve && pipeline.getBasic().equals(earlier.getNext())) {
                        pipeline.removeValve(earlier);
                        readerOfHeaders = earlier;
                    }
                }
            }
        }

        @Override
        public void setNext(Valve next) {
            super.setNext(next);
            if (readerOfHeaders != null) {
                readerOfHeaders.setNext(next);
            }
        }

        /** An asynchronous dispatch passes here again, with the addresses already replaced. */
        @Override
        public void invoke(Request request, Response response) throws IOException, ServletException {
            if (request.getAttribute(Addresses.AS_ARRIVED) == null) {
                String peer = request.getRemoteAddr();
                request.setAttribute(
                        Addresses.AS_ARRIVED,
                        new Addresses(peer, peer, Collections.list(request.getHeaders("X-Forwarded-For"))));
            }
            Objects.requireNonNullElse(readerOfHeaders, getNext()).invoke(request, response);
        }
    }
}
