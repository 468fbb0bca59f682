package dev.guard.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageArgumentsTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            密码输入错误{0}次，锁定{1}分钟;                 密码输入错误5000次，锁定2分钟
            You've had {0}, wait '{2}' s;                 You've had 5000, wait '61' s
            You''ve had {0};                              You've had 5000
            It's '' {too} many {;                         It's '' {too} many {
            {"wait": {2}, "fee": "$1"} {3};               {"wait": 61, "fee": "$1"} {3}
            {0,number} in {1,choice,1#a minute|1<{1} min}; 5,000 in 2 min
            {0,1} of {0};                                 {0,1} of 5000
            """)
    void placeholdersGetTheirNumbersAndOtherTextStays(String message, String shown) {
        assertThat(MessageArguments.fill(message, List.of(5000L, 2L, 61L), Locale.ENGLISH))
                .isEqualTo(shown);
    }
}
