package example;

import dev.guard.session.GuardUser;
import dev.guard.spring.annotation.AllowAnonymous;
import dev.guard.spring.annotation.RateLimiter;
import dev.guard.spring.annotation.RequireService;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** What the test needs inside the tickets service. */
@RestController
class TicketsProbes {
    /** The headers of each request that has arrived, and its path as {@code :path}. */
    static final List<Map<String, String>> arrivals = new CopyOnWriteArrayList<>();

    @Bean
    static Filter noteArrivals() {
        return (request, response, chain) -> {
            HttpServletRequest http = (HttpServletRequest) request;
            Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            Collections.list(http.getHeaderNames()).forEach(name -> headers.put(name, http.getHeader(name)));
            headers.put(":path", http.getRequestURI());
            arrivals.add(headers);
            chain.doFilter(request, response);
        };
    }

    @GetMapping("/probe/user")
    @RequireService
    String user(Optional<GuardUser> user) {
        return user.map(GuardUser::id).orElse("nobody");
    }

    @GetMapping({"/probe/once", "/admin/report"})
    void forUsers() {}

    @GetMapping("/trains/viewer")
    @AllowAnonymous
    String viewer(Optional<GuardUser> user) {
        return user(user);
    }

    @GetMapping("/trains/limited")
    @AllowAnonymous
    @RateLimiter(name = "twice", key = "#{ip}", capacity = 2, rate = 1, period = "1d")
    void limited() {}

    @GetMapping("/probe/redirect")
    @RequireService
    ResponseEntity<Void> redirect(@RequestParam String to) {
        return ResponseEntity.status(302).header("Location", to).build();
    }
}
