package dev.guard.spring.internal.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.GuardException;
import dev.guard.Refusal;
import dev.guard.session.GuardUser;
import dev.guard.session.Login;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.request.ClientAddress;
import dev.guard.spring.internal.request.RequestView;
import dev.guard.spring.internal.servlet.RequestUser;
import dev.guard.spring.internal.servlet.ServletRequestView;
import dev.guard.testing.Race;
import java.lang.reflect.Method;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.mock.env.MockEnvironment;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.util.ClassUtils;

class KeyExpressionsTest {
    record Order(String train, LocalDate date, List<String> seats, Map<String, String> notes, Opaque opaque) {}

    static class Opaque {}

    interface Shop {
        void buy(Order order, Object any, String text);
    }

    private static final Method BUY = Shop.class.getMethods()[0];
    private static final Order ORDER =
            new Order("G1", LocalDate.of(2030, 1, 2), List.of("1A", "1B"), Map.of("via", "web"), new Opaque());

    private final MockHttpServletRequest request = new MockHttpServletRequest();
    private final KeyExpressions expressions = new KeyExpressions(
            new StaticListableBeanFactory(Map.of("region", "north")),
            null,
            new ClientAddress(List.of()),
            ZoneId.of("GMT+8"),
            new MockEnvironment(),
            () -> {});

    @BeforeEach
    void enterRequest() {
        request.setRemoteAddr("203.0.113.9");
        request.addHeader("X-Api-Key", "k1");
        request.setAttribute(RequestUser.ATTRIBUTE, GuardUser.of(Login.of(7).username("ann"), "s"));
    }

    private KeyExpression compile(String text) {
        return expressions.compile(text, BUY, "Shop.buy");
    }

    private Call with(Object any) {
        return with(any, "t");
    }

    private Call with(Object any, String text) {
        return new Call(new Object[] {ORDER, any, text}, new ServletRequestView(request, null));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "all                                   | all",
                "#{'ip'}                               | ip",
                "#order.train                          | G1",
                "'train:' + #order.train               | train:G1",
                "1 + 2 + ':' + #text + 1 + 2           | 3:t12",
                "'' + #text + ('/' + (1 + 2))          | t/3",
                "#{#order.date}:#{#order.train}        | 2030-01-02:G1",
                "\" #{ #order.train.toLowerCase() } \"   | g1",
                "#{#p0.seats[1]}/#{#a2}                | 1B/t",
                "#{#order.notes['via']}                | web",
                "#{#order.seats.?[#this > '1A'].size()}| 1",
                "#{ip}                                 | 203.0.113.9",
                "#root.ip                              | 203.0.113.9",
                "#{user}                               | 7",
                "#{user.id}:#{user.username}           | 7:ann",
                "#{header['x-api-key']}                | k1",
                "#{header['Absent'] ?: ip}             | 203.0.113.9",
                "#{@region.toUpperCase()}              | NORTH",
                "#{T(Math).max(1, 2)}                  | 2"
            })
    void textIsATemplateOrSpelOrALiteral(String text, String value) {
        assertThat(compile(text).expectText().text(with("x"))).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "#{user}                                     | 007     | account(staff):007",
                "sms:#{ user.id }                            | sms:007 | sms:account(staff):007",
                "#{user?.getId() ?: ip}                      | 007     | account(staff):007",
                "#{user == null ? ip : 'u' + user.id()}      | u007    | uaccount(staff):007",
                "#text + user.id                             | t007    | taccount(staff):007",
                "#{user.idAsLong()}                          | 7       | account(staff):007",
                "#{user?.idAsLong ?: 0}                      | 7       | account(staff):007",
                "#{user.id == '007' ? 'same' : 'other'}      | same    | same",
                "#{@region.concat(user.id)}                  | north007| north007"
            })
    void aUsersIdNamesItsAccountWhereItBecomesPartOfTheKey(String text, String customer, String staff) {
        KeyExpression key = compile(text).expectText();

        request.setAttribute(RequestUser.ATTRIBUTE, GuardUser.of(Login.of("007"), "s"));
        assertThat(key.text(with("x"))).isEqualTo(customer);
        request.setAttribute(RequestUser.ATTRIBUTE, GuardUser.of("staff", Login.of("007"), "s"));
        assertThat(key.text(with("x"))).isEqualTo(staff);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "#{#ordre.train}       | there is no parameter #ordre, only [#order, #any, #text]",
                "#ip                   | there is no parameter #ip",
                "#{order.train}        | a parameter is written #order",
                "#{#order.trian}       | Order has no public getter or field for trian",
                "#{#order.seats[0].up} | String has no public getter or field for up",
                "#{user.idd}           | GuardUser has no public getter or field for idd",
                "#{#text.lower()}      | String has no public method lower",
                "#{#order.opaque}      | Opaque has no toString()",
                "'k:' + #order.opaque  | Opaque has no toString()",
                "#{date(#order.seats)} | cannot find a day in a value of type List",
                "#{date()}             | takes one value",
                "#{@nobody.plan()}     | there is no bean named nobody",
                "#{T(no.Such).x()}     | no.Such",
                "#{#text = 'x'}        | is not allowed here",
                "login:#{#text         | No ending suffix",
                "login:#text           | After parsing a valid expression"
            })
    void anExpressionThatCannotWorkIsRefusedWithItsPlaceAndCause(String text, String cause) {
        assertThatThrownBy(() -> compile(text).expectText())
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll(text, "Shop.buy", cause);
    }

    @Test
    void codeCompiledWithoutParameterNamesIsToldSo() {
        Method withoutNames = ClassUtils.getMethod(String.class, "concat", String.class);

        assertThatThrownBy(() -> expressions.compile("#str", withoutNames, "String.concat"))
                .hasMessageContainingAll("String.concat", "-parameters");
    }

    @Test
    void aValueIsNeverEvaluated() {
        assertThat(compile("k:#{#any}").text(with("#{1+1}"))).isEqualTo("k:#{1+1}");
    }

    @Test
    void valuesPrintTheSameInEveryTimeZoneAndLocale() {
        Instant noon = Instant.parse("2030-01-02T12:00:00Z");

        assertThat(Stream.of(
                        Date.from(noon),
                        java.sql.Date.valueOf("2030-01-02"),
                        DayOfWeek.MONDAY,
                        new int[] {1, 2},
                        Optional.of(1234567.5)))
                .extracting(value -> compile("#any").text(with(value)))
                .containsExactly("2030-01-02T12:00:00Z", "2030-01-02", "MONDAY", "[1, 2]", "1234567.5");
    }

    @Test
    void anObjectWithNoContentIsAnErrorRatherThanOneKeyForAll() {
        assertThatThrownBy(() -> compile("#any").text(with(new Opaque()))).hasMessageContaining("no toString()");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "#any",
                "k:#{#any.name}",
                "'k:' + #any",
                "#any.name()",
                "#any * 2",
                "!#any",
                "#any and true",
                "#{#order.seats[9]}",
                "#{header['Absent']}"
            })
    void aMissingValueIsAnInvalidRequest(String text) {
        assertThat(Race.outcome(() -> compile(text).text(with(null)))).isEqualTo("invalid_request");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"#any", "#any.toString()", "T(String).valueOf(#any)", "true ? 'k' + #any[0].toString() : ''"})
    void textThatTheExpressionMakesItselfHasNoIdentityEither(String text) {
        assertThat(compile(text).text(with(List.of(new ValueTextTest.Item("tea")))))
                .contains("Item{sku=\"tea\"}")
                .doesNotContain("@");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "#any.strip()",
                "#any.name",
                "#any['a']",
                "#any > 'a'",
                "10 / (#any - 7)",
                "#text.substring(0, 3)",
                "T(Integer).parseInt(#text)",
                "T(java.util.UUID).fromString(#text)",
                "T(java.time.LocalDate).parse(#text)",
                "#order.seats[#text]",
                "#order.seats.get(#any)",
                "#any.![a]",
                "#text ? 1 : 2",
                "new java.net.URI(#text + ' ')",
                "date(#any)",
                "date(#text)"
            })
    void aValueThatTheExpressionCannotUseIsAnInvalidRequest(String text) {
        assertThat(Race.outcome(() -> compile(text).text(with(7)))).isEqualTo("invalid_request");
        assertThat(Race.outcome(() -> compile(text).test(with(7)))).isEqualTo("invalid_request");
    }

    public static class Broken {
        public String plan() {
            throw new IllegalStateException("the database is down");
        }
    }

    @Test
    void aFaultOfTheApplicationIsNotBlamedOnTheClient() {
        assertThatThrownBy(() -> compile("#any.plan()").text(with(new Broken())))
                .hasMessage("the database is down");
        assertThatThrownBy(() -> compile("#any.plan").text(with(new Broken()))).isInstanceOf(SetupException.class);
        assertThatThrownBy(() -> compile("#{@region.substring(99)}").text(with(7)))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }

    record Form(Optional<String> code) {}

    interface Coupons {
        void redeem(Optional<String> code, Optional<Form> form, Form plain);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            k#{#code}                            | kx          | invalid_request
            k#{#code ?: 'none'}                  | kx          | knone
            k#{#code.toUpperCase()}              | kX          | invalid_request
            k#{#code?.toUpperCase() ?: 'none'}   | kX          | knone
            k#{#code == null}                    | kfalse      | ktrue
            k#{#code == 'x'}                     | ktrue       | kfalse
            k#{#form.code}                       | kx          | invalid_request
            k#{#plain.code ?: 'none'}            | kx          | knone
            k#{#plain.code().length()}           | k1          | invalid_request
            k#{#code.get()}                      | kx          | invalid_request
            k#{#code.orElse('a')}#{#code ?: 'b'} | kxx         | kab
            k#{#code.present}                    | ktrue       | kfalse
            k#{#code.toString()}                 | kOptional[x]| kOptional.empty
            """)
    void anOptionalIsItsValueOrNullUnlessItsOwnMethodsAreCalled(String text, String full, String empty) {
        KeyExpression key = expressions
                .compile(text, Coupons.class.getMethods()[0], "Coupons.redeem")
                .expectText();

        assertThat(textOrCode(key, Optional.of("x"))).isEqualTo(full);
        assertThat(textOrCode(key, Optional.empty())).isEqualTo(empty);
    }

    private static String textOrCode(KeyExpression key, Optional<String> code) {
        try {
            return key.text(new Call(
                    new Object[] {code, code.map(any -> new Form(code)), new Form(code)}, RequestView.NONE));
        } catch (GuardException refusal) {
            return refusal.code();
        }
    }

    @Test
    void dateGivesTheDayInGuardsZone() {
        Instant midnightInBeijing = Instant.parse("2031-01-30T16:00:00Z");

        assertThat(Stream.of(
                        Date.from(midnightInBeijing),
                        java.sql.Timestamp.from(midnightInBeijing),
                        java.sql.Date.valueOf("2031-01-31"),
                        GregorianCalendar.from(midnightInBeijing.atZone(ZoneOffset.UTC)),
                        midnightInBeijing,
                        midnightInBeijing.atOffset(ZoneOffset.ofHours(-5)),
                        midnightInBeijing.toEpochMilli(),
                        Optional.of(midnightInBeijing),
                        LocalDate.of(2031, 1, 31).atTime(23, 59),
                        " 2031-01-31 ",
                        "2031-01-31 23:59:00",
                        "2031-01-30t16:00:00z"))
                .extracting(value -> compile("date(#any)").text(with(value)))
                .containsOnly("2031-01-31");
        assertThat(compile("#any.![#root.date(#this)]").text(with(List.of(midnightInBeijing))))
                .isEqualTo("[2031-01-31]");
        assertThat(Stream.of(null, "2031-02-31", "01/02/2031", Instant.MAX))
                .extracting(value -> Race.outcome(() -> compile("date(#any)").text(with(value))))
                .containsOnly("invalid_request");
    }

    @Test
    void aMissingUserMeansLoginRequiredUnlessTheExpressionHasAFallback() {
        request.removeAttribute(RequestUser.ATTRIBUTE);

        assertThat(Race.outcome(() -> compile("#{user.id}").text(with("x")))).isEqualTo("login_required");
        assertThat(compile("#{user?.id ?: ip}").text(with("x"))).isEqualTo("203.0.113.9");
    }

    @Test
    void aFallbackForTheUserDoesNotTurnAnotherMissingValueIntoLoginRequired() {
        request.removeAttribute(RequestUser.ATTRIBUTE);

        assertThat(Race.outcome(() -> compile("#{user?.id ?: ip}:#{#any}").text(with(null))))
                .isEqualTo("invalid_request");
    }

    @ParameterizedTest
    @CsvSource({"SESSION_REPLACED, #{user.id}", "STORE_UNAVAILABLE, #{user.id}", "STORE_UNAVAILABLE, #{user?.id ?: ip}"
    })
    void aCallerWhoseTokenGaveNoUserIsToldWhy(Refusal why, String text) {
        GuardException refusal = GuardException.of(why);
        request.removeAttribute(RequestUser.ATTRIBUTE);
        request.setAttribute(RequestUser.REFUSAL_ATTRIBUTE, refusal);

        assertThatThrownBy(() -> compile(text).text(with("x"))).isSameAs(refusal);
    }

    @Test
    void onlyFalseFailsACondition() {
        assertThat(Stream.of(false, " FALSE ", true, null, "no")
                        .map(value -> compile("#any").test(with(value))))
                .containsExactly(false, false, true, true, true);
    }

    @Test
    void aNumberMustBeWhole() {
        assertThat(Stream.of(3, 3L, 3.0, " 3 "))
                .allMatch(value -> compile("#any").number(with(value)) == 3);
        assertThat(Stream.of(2.5, "three", "1e999999999", "9".repeat(100_000), Double.NaN))
                .extracting(value -> Race.outcome(() -> compile("#any").number(with(value))))
                .containsOnly("invalid_request");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "#{#any}:#{#text}",
                "#{#any}#{#text}",
                "#any + ':' + #text",
                "#any + #text",
                "k:#{#any + '' + #text}",
                "a#{#any}::#{#text}:",
                "#{#any}\\#{#text}",
                "#{#any}a:#{#text}"
            })
    void differentValuesNeverShareAKey(String template) {
        List<String> pieces = List.of("", "a", ":", "\\");
        List<String> values = pieces.stream()
                .flatMap(one -> pieces.stream().flatMap(two -> pieces.stream().map(three -> one + two + three)))
                .distinct()
                .toList();
        KeyExpression key = compile(template);

        assertThat(values.stream()
                        .flatMap(any -> values.stream().map(text -> key.distinctText(with(any, text))))
                        .distinct())
                .hasSize(values.size() * values.size());
    }
}
