package example;

import static dev.guard.spring.test.GuardRequests.user;
import static org.mockito.BDDMockito.given;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import dev.guard.gate.GateSpec;
import dev.guard.gate.Gates;
import dev.guard.spring.test.GuardTestStore;
import dev.guard.spring.test.WithGuardUser;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;
import org.springframework.context.annotation.Import;
import org.springframework.http.MediaType;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.ResultActions;

/** The application's settings ask for Redis and a secret, and this test has neither. docs/testing.md quotes it. */
@Import(Extras.class)
@WebMvcTest(ShopController.class)
class ShopControllerTest {
    @Autowired
    MockMvc mvc;

    @Autowired
    GuardTestStore store;

    @Autowired
    Gates gates;

    @MockitoBean(name = "users")
    Users users;

    @MockitoBean
    Orders orders;

    @BeforeEach
    void startAfresh() {
        store.clear();
        gates.reset(GateSpec.of("tea", 1));
    }

    @Test
    void aStrangerCannotBuy() throws Exception {
        mvc.perform(post("/orders/tea")).andExpect(jsonPath("$.code").value("login_required"));
    }

    @Test
    @WithGuardUser(id = "ann")
    void theLastItemIsSoldOnce() throws Exception {
        mvc.perform(post("/orders/tea")).andExpect(status().isOk());
        mvc.perform(post("/orders/tea").with(user("bob"))).andExpect(status().isConflict());
    }

    @Test
    @WithGuardUser(id = "boss", roles = "admin")
    void springSecuritySeesTheUserToo() throws Exception {
        mvc.perform(get("/reports")).andExpect(status().isOk());
        mvc.perform(get("/reports").with(user("bob"))).andExpect(status().isForbidden());
    }

    @Test
    void aSixthLoginWaitsTwelveMinutes() throws Exception {
        given(users.lockKey("ann")).willReturn("ann");
        given(users.verify("ann", "secret")).willReturn(new User("ann", List.of()));
        for (int attempt = 1; attempt <= 5; attempt++) {
            logIn().andExpect(status().isOk());
        }
        logIn().andExpect(status().isTooManyRequests());
        store.advance(Duration.ofMinutes(12));
        logIn().andExpect(status().isOk());
    }

    private ResultActions logIn() throws Exception {
        return mvc.perform(post("/login")
                .contentType(MediaType.APPLICATION_JSON)
                .content("{\"username\": \"ann\", \"password\": \"secret\"}"));
    }
}
