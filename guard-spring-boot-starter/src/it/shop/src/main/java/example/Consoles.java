package example;

import com.alibaba.druid.pool.DruidDataSource;
import com.alibaba.druid.support.jakarta.StatViewServlet;
import dev.guard.session.Login;
import dev.guard.session.Sessions;
import dev.guard.session.Tokens;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.session.GuardSecurity;
import jakarta.websocket.OnError;
import jakarta.websocket.server.ServerEndpoint;
import org.h2.server.web.JakartaWebServlet;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.socket.server.standard.ServerEndpointExporter;

/**
 * What the container serves beside Spring MVC. Each is there twice: where no filter chain applies, and under /bridged.
 * Boot itself registers the first H2 console.
 */
@Configuration
class Consoles {

    @Bean
    ServletRegistrationBean<StatViewServlet> druidConsole() {
        return new ServletRegistrationBean<>(new StatViewServlet(), "/druid/*", "/bridged/druid/*");
    }

    /** Gives Druid's console a pool to show. */
    @Bean
    ApplicationRunner druidPool() {
        return arguments -> {
            DruidDataSource pool = new DruidDataSource();
            pool.setUrl("jdbc:h2:mem:reports");
            pool.setTestWhileIdle(false);
            pool.init();
        };
    }

    @Bean
    ServletRegistrationBean<JakartaWebServlet> bridgedH2Console() {
        ServletRegistrationBean<JakartaWebServlet> console =
                new ServletRegistrationBean<>(new JakartaWebServlet(), "/bridged/h2-console/*");
        console.setName("bridgedH2Console");
        return console;
    }

    @Bean
    ServerEndpointExporter endpoints() {
        return new ServerEndpointExporter();
    }

    @Component
    @ServerEndpoint("/chat")
    public static class Chat {
        @OnError
        public void hungUp(Throwable abruptly) {}
    }

    @Component
    @ServerEndpoint("/bridged/chat")
    public static class BridgedChat extends Chat {}

    /** The chain asks for a user on Druid's console, and leaves the rest to Guard. */
    @Bean
    SecurityFilterChain bridgedChain(HttpSecurity http) throws Exception {
        return http.securityMatcher(request -> request.getRequestURI().startsWith("/bridged/"))
                .csrf(csrf -> csrf.disable())
                .with(GuardSecurity.bridge(), Customizer.withDefaults())
                .authorizeHttpRequests(requests -> requests.requestMatchers(
                                request -> request.getRequestURI().startsWith("/bridged/druid/"))
                        .authenticated()
                        .anyRequest()
                        .permitAll())
                .build();
    }

    @RestController
    static class StaffLogin {
        private final Sessions staff;
        private final Users users;

        StaffLogin(Sessions sessions, Users users) {
            this.staff = sessions.forAccount("staff");
            this.users = users;
        }

        @PostMapping("/staff/login")
        @AllowAnonymous
        Tokens login(@RequestBody ShopController.LoginRequest request) {
            User user = users.verify(request.username(), request.password());
            return staff.login(Login.of(user.id()).roles(user.roles()));
        }
    }
}
