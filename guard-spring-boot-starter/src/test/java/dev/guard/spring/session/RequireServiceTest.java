package dev.guard.spring.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.guard.spring.annotation.RequireService;
import dev.guard.spring.testing.WebApp;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class RequireServiceTest extends RequireServiceContract {
    @Override
    WebApp onItsStack(WebApp application) {
        return application;
    }

    static class Job {
        @RequireService
        void run() {}
    }

    @RestController
    static class NamesInOneString {
        @GetMapping("/")
        @RequireService("orders, billing")
        void get() {}
    }

    @Test
    void aSetUpThatWouldProtectNothingOrAdmitNobodyStopsStartUp() {
        WebApplicationContextRunner off = new WebApplicationContextRunner()
                .withConfiguration(WebApp.guard())
                .withPropertyValues("guard.store=memory");
        WebApplicationContextRunner on = off.withPropertyValues(SECRET);

        assertStops(on.withUserConfiguration(Job.class), "@RequireService on", "Job.run", "would protect nothing");
        assertStops(on.withUserConfiguration(NamesInOneString.class), "not a service's name");
        assertStops(off.withUserConfiguration(Internal.class), "guard.auth.secret");
    }

    private static void assertStops(WebApplicationContextRunner runner, String... words) {
        runner.run(context -> assertThat(context).getFailure().hasMessageContainingAll(words));
    }
}
