package dev.guard.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletionException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisErrorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            UNREACHABLE | ERR Connection refused
            UNREACHABLE | ERR Connection timed out
            UNREACHABLE | ERR redis temporary failure
            UNREACHABLE | ERR words that no proxy has used yet
            UNREACHABLE | ERR max number of clients reached
            UNREACHABLE | ERR Connection refused. channel: [id: 0x1] command: (EVALSHA), params: [OOM, script]
            UNREACHABLE | READONLY You can't write against a read only replica. script: 1f, on @user_script:9.
            UNREACHABLE | ERR Error running script (call to f_1f): @user_script:9: -READONLY You can't write against a read only replica.
            UNREACHABLE | BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.
            FULL        | OOM command not allowed when used memory > 'maxmemory'.
            MIGRATING   | TRYAGAIN Multiple keys request during rehashing of slot
            CROSS_SLOT  | CROSSSLOT Keys in request don't hash to the same slot
            CROSS_SLOT  | ERR eval/evalsha command keys must be in same slot
            CROSS_SLOT  | ERR 'EVAL' command keys must in same slot
            REJECTED    | ERR bad lua script for redis cluster, all the keys that the script uses should be passed using the KEYS array
            REJECTED    | ERR command eval not support for normal user
            REJECTED    | ERR unknown command 'EVALSHA', with args beginning with: '1f' '2' 'guard:probe:{BUSY}' 'OOM'
            REJECTED    | ERR Error compiling script (new function): user_script:1: unexpected symbol
            REJECTED    | NOPERM this user has no permissions to run the 'evalsha' command
            """)
    void anErrorIsSortedByItsText(RedisError meaning, String message) {
        assertThat(RedisError.of(new CompletionException(new RuntimeException(message))))
                .isEqualTo(meaning);
    }
}
