package dev.guard.session;

import static dev.guard.session.Setup.SECRET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.guard.GuardException;
import dev.guard.internal.redis.Backend;
import dev.guard.internal.support.Observer;
import dev.guard.testing.ManualClock;
import dev.guard.testing.Race;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

/** Every bad token here is for a live session, so only the token check can be what refuses it. */
class TokenCheckTest {
    private final ManualClock clock = new ManualClock();
    private final Sessions sessions;
    private final Tokens tokens;
    private final String token;

    TokenCheckTest() {
        Setup setup = new Setup();
        setup.refresh = true;
        setup.issuer = "shop";
        setup.audience = "app";
        sessions = setup.on(Backend.memory(clock, Observer.NONE));
        tokens = sessions.login(Login.of("ann").username("Ann").claim("tenant", 7));
        token = tokens.accessToken();
    }

    private String check(String text) {
        return Race.outcome(() -> sessions.authenticate(text));
    }

    private String resigned(Consumer<ObjectNode> change) {
        ObjectNode payload = Jwt.payloadOf(token);
        change.accept(payload);
        return Jwt.signed(payload);
    }

    @Test
    void aTokenIsPlainHs256OverTheSecretsBytes() {
        ObjectNode payload = Jwt.payloadOf(token);

        assertThat(payload.get("sub").asText()).isEqualTo("ann");
        assertThat(payload.get("exp").asLong()).isEqualTo(clock.instant().getEpochSecond() + 900);
        assertThat(token)
                .isEqualTo(Jwt.signed("{\"kid\":\"CkbtUyZT\",\"alg\":\"HS256\"}", payload, "HmacSHA256", SECRET));
        assertThat(check(Jwt.signed(payload))).isEqualTo("ok");
    }

    @Test
    void anotherAlgorithmOrKeyIsInvalid() {
        ObjectNode payload = Jwt.payloadOf(token);
        String foreign = "another-secret-that-is-also-long-enough";

        assertThat(List.of(
                        Jwt.unsigned("{\"alg\":\"none\"}", payload) + ".",
                        Jwt.signed("{\"alg\":\"none\"}", payload, "HmacSHA256", SECRET),
                        Jwt.signed("{\"alg\":\"HS512\"}", payload, "HmacSHA512", SECRET),
                        Jwt.signed("{\"alg\":\"RS256\"}", payload, "HmacSHA256", SECRET),
                        Jwt.signed("{\"alg\":\"HS256\"}", payload, "HmacSHA256", foreign),
                        Jwt.signed("{\"alg\":\"HS256\",\"kid\":\"other\"}", payload, "HmacSHA256", SECRET),
                        Jwt.signed("{\"alg\":\"HS256\",\"zip\":\"DEF\"}", payload, "HmacSHA256", foreign)))
                .map(this::check)
                .containsOnly("token_invalid");
    }

    @Test
    void wellSignedTokensWithTheWrongClaimsAreInvalid() {
        long soon = clock.instant().getEpochSecond() + 60;

        assertThat(List.of(
                        resigned(payload -> payload.remove("exp")),
                        resigned(payload -> payload.remove("sub")),
                        resigned(payload -> payload.remove("sid")),
                        resigned(payload -> payload.remove("use")),
                        resigned(payload -> payload.remove("aud")),
                        resigned(payload -> payload.put("aud", "another")),
                        resigned(payload -> payload.put("iss", "another")),
                        resigned(payload -> payload.put("realm", "another")),
                        resigned(payload -> payload.put("sid", "\n+")),
                        resigned(payload -> payload.put("nbf", soon)),
                        resigned(payload -> payload.put("exp", 1).put("aud", "another")),
                        resigned(payload -> payload.put("name", "x".repeat(Tokens.MAX_LENGTH))),
                        Jwt.signed("not JSON")))
                .map(this::check)
                .containsOnly("token_invalid");
    }

    @Test
    void neitherKindOfTokenPassesForTheOther() {
        assertThat(check(tokens.refreshToken())).isEqualTo("token_invalid");
        assertThat(Race.outcome(() -> sessions.refresh(token))).isEqualTo("token_invalid");
    }

    @Test
    void noTokenAsksForALogin() {
        assertThat(List.of(check(null), check(""), check(" "))).containsOnly("login_required");
        assertThat(Race.outcome(() -> sessions.refresh(null))).isEqualTo("token_invalid");
    }

    @Test
    void aRefusalQuotesNothingOfTheToken() {
        assertThatExceptionOfType(GuardException.class)
                .isThrownBy(() -> sessions.authenticate(Jwt.signed("{\"alg\":\"<b>\"}", "{}", "HmacSHA256", SECRET)))
                .withMessage("token_invalid")
                .withNoCause();
    }

    @Test
    void aSignatureHasOneSpelling() {
        String allButLast = token.substring(0, token.length() - 1);

        assertThat(IntStream.range(0, 128)
                        .mapToObj(last -> allButLast + (char) last)
                        .filter(text -> check(text).equals("ok")))
                .containsExactly(token);
    }

    @Property(tries = 5000, seed = "4")
    void noMutationOfAValidTokenIsAccepted(
            @ForAll @IntRange(max = 9999) int position,
            @ForAll @IntRange(max = 3) int removed,
            @ForAll @CharRange(from = ' ', to = '~') @StringLength(max = 3) String inserted) {
        int from = position % (token.length() + 1);
        String mutant = token.substring(0, from) + inserted + token.substring(Math.min(from + removed, token.length()));
        Assume.that(!mutant.equals(token));

        assertThat(check(token)).isEqualTo("ok");
        assertThat(check(mutant)).isEqualTo("token_invalid");
    }

    @Property(tries = 500, seed = "4")
    void anyTextAtAllIsRefusedWithoutAFault(@ForAll String text) {
        assertThat(check(text)).isIn("token_invalid", "login_required");
        assertThat(check(Jwt.signed(text, text, "HmacSHA256", SECRET))).isEqualTo("token_invalid");
    }
}
