package dev.guard.spring.internal.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.request.ClientAddress;
import dev.guard.spring.internal.request.RequestView;
import jakarta.servlet.http.HttpServletRequest;
import java.time.DayOfWeek;
import java.time.ZoneId;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.mock.env.MockEnvironment;

class KeyCheckTest {
    record Order(String train, Date date, java.sql.Date day, Calendar start, List<Date> dates, DayOfWeek weekday) {}

    interface Shop {
        void buy(Order order, String phone, HttpServletRequest request);
    }

    private final MockEnvironment environment = new MockEnvironment()
            .withProperty("app.region", "north")
            .withProperty("app.key", "#{#phone}")
            .withProperty("app.room", "room#1")
            .withProperty("app.loop", "${app.loop}");

    private KeyExpressions expressions() {
        return new KeyExpressions(
                new StaticListableBeanFactory(Map.of("plans", "gold")),
                null,
                new ClientAddress(List.of()),
                ZoneId.of("UTC"),
                environment,
                () -> {});
    }

    private KeyExpression key(String text) {
        return expressions()
                .compile(text, Shop.class.getMethods()[0], "Shop.buy")
                .expectText();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            user.id                      | Write #{user.id} for that value, or #{'user.id'} to keep the text
            ip                           | Write #{ip}
            " user "                     | Write #{user}
            phone                        | Write #{#phone}
            p0.train                     | Write #{#p0.train}
            order.train.strip()          | Write #{#order.train.strip()}
            header['X-Api-Key']          | Write #{header['X-Api-Key']}
            @plans.strip()               | Write #{@plans.strip()}
            login:user.id                | Write #{user.id}
            sms:{phone}                  | Write #{#phone}
            sms:$phone                   | Write #{#phone}
            ＃phone                      | Write #{#phone}
            'login:' + ip                | Write #{'login:' + ip}
            k#{ip}:#phone                | has #phone outside #{...}
            k#{#order.dates}             | has a list of dates
            k#{#order.weekday.hashCode()}| hashCode() that is an identity
            k#{#request}                 | has no content to print
            ${ip}                        | has ${ip}, which no property resolves
            ${app.loop}                  | which no property resolves
            ${random.uuid}               | differs on each node
            ${app.room}                  | its property has a #
            """)
    void aKeyThatCannotBeWhatWasMeantIsRefusedWithItsPlaceAndCure(String text, String mistake) {
        assertThatThrownBy(() -> key(text))
                .isInstanceOf(SetupException.class)
                .hasMessageContainingAll("Shop.buy", mistake);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "all",
                "tea",
                "order",
                "k#{#order.date}",
                "'k' + #order.start",
                "2031-01-31:G1",
                "sms:user",
                "order.create",
                "user.login",
                "user-ip",
                "c++",
                "a+b@c.d",
                "茶叶，特价",
                "{tag}",
                "7",
                "true",
                "it's",
                "{a}b}",
                "#{'ip'}",
                "user:#{user.id}",
                "ip:#{ip}",
                "room#1:#{#phone}",
                "#{date(#order.date)}",
                "#order.date.toInstant()",
                "#order.day",
                "#phone.hashCode()",
                "#request.remoteAddr",
                "$#{#phone}"
            })
    void aSoundKeyCompiles(String text) {
        assertThat(key(text)).isNotNull();
    }

    @ParameterizedTest
    @CsvSource({
        "${app.region}, north",
        "${app.region}:#{#phone}, north:555",
        "${app.key}, 555",
        "${app.none:south}, south",
        "'''${app.region}'' + #phone', north555"
    })
    void placeholdersResolveBeforeTheTextIsParsed(String text, String value) {
        assertThat(key(text).text(new Call(new Object[] {null, "555", null}, RequestView.NONE)))
                .isEqualTo(value);
    }

    @Test
    void aPlaceholderInAClientsValueStaysText() {
        assertThat(key("#phone").text(new Call(new Object[] {null, "${app.region}", null}, RequestView.NONE)))
                .isEqualTo("${app.region}");
    }

    @Test
    void aMessageNeverShowsAPlaceholder() {
        assertThat(expressions().placeholders().inMessage("Busy in ${app.region}", "here"))
                .isEqualTo("Busy in north");
        assertThatThrownBy(() -> expressions().placeholders().inMessage("${app.none}", "here"))
                .hasMessageContaining("no property resolves");
        assertThatThrownBy(() -> expressions().placeholders().inMessage("Wait, #{#phone}", "here"))
                .hasMessageContaining("clients would see as it is");
    }

    @ParameterizedTest
    @CsvSource({
        "' asia/shanghai ', Asia/Shanghai",
        "gmt+8, GMT+08:00",
        "UTC +8, UTC+08:00",
        "GMT+5:30, GMT+05:30",
        "utc-3:30, UTC-03:30",
        "+5:45, +05:45",
        "+08:00, +08:00",
        "utc, UTC"
    })
    void aZoneIsReadAsPeopleTypeIt(String typed, String id) {
        ExpressionProperties properties = new ExpressionProperties(typed);

        assertThat(properties.zoneId().getId()).isEqualTo(id);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Beijing", "CST", "480"})
    void anyOtherZoneStopsStartUp(String typed) {
        ExpressionProperties properties = new ExpressionProperties(typed);

        assertThatThrownBy(properties::zoneId).hasMessageContainingAll("guard.zone", typed, "Asia/Shanghai");
    }
}
