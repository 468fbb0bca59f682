package example

import dev.guard.gate.Gates
import dev.guard.session.GuardUser
import dev.guard.spring.GuardContext
import dev.guard.spring.ReactiveGuardContext
import dev.guard.spring.annotation.AllowAnonymous
import dev.guard.spring.annotation.RateLimiter
import dev.guard.spring.annotation.RequireLogin
import dev.guard.spring.annotation.SeckillGate
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import org.springframework.http.HttpStatus
import org.springframework.http.ResponseEntity
import org.springframework.transaction.annotation.Transactional
import org.springframework.web.bind.annotation.GetMapping
import org.springframework.web.bind.annotation.PathVariable
import org.springframework.web.bind.annotation.RestController
import org.springframework.web.server.ResponseStatusException

// KotlinTest compiles this file.

@RateLimiter(name = "guesses", key = "#key", capacity = 2, rate = 1, period = "1d", failuresOnly = true)
annotation class TwoGuesses

private suspend fun end(how: String): String {
    if (how != "throwsAtOnce") delay(5)
    if (how == "timesOut") withTimeout(1) { delay(60_000) }
    if (how != "succeeds") throw ResponseStatusException(HttpStatus.UNAUTHORIZED)
    return "done"
}

open class Service {
    @TwoGuesses
    open suspend fun guess(key: String, how: String) = end(how)

    @SeckillGate(key = "#key")
    open suspend fun buy(key: String, how: String) {
        end(how)
    }

    @RateLimiter(name = "by-user", key = "#{user.id}", capacity = 9, rate = 1, period = "1d")
    open fun whoIsCalling(): String = GuardContext.currentUser().id()
}

@RestController
open class Routes(private val service: Service, private val gates: Gates) {
    @GetMapping("/guess/{key}/{how}")
    @TwoGuesses
    open suspend fun guess(@PathVariable key: String, @PathVariable how: String) = end(how)

    @GetMapping("/service/guess/{key}/{how}")
    open suspend fun guessInService(@PathVariable key: String, @PathVariable how: String) = service.guess(key, how)

    @GetMapping("/blocking/guess/{key}/{how}")
    open fun guessBlocking(@PathVariable key: String, @PathVariable how: String) = runBlocking { service.guess(key, how) }

    @GetMapping("/entity/guess/{key}/{how}")
    @TwoGuesses
    open suspend fun guessWithStatus(@PathVariable key: String, @PathVariable how: String): ResponseEntity<String> {
        delay(5)
        return ResponseEntity.status(if (how == "succeeds") 200 else 401).body(how)
    }

    @GetMapping("/flow/guess/{key}/{how}")
    @TwoGuesses
    open fun guessInFlow(@PathVariable key: String, @PathVariable how: String): Flow<Int> = flow { emit(end(how).length) }

    @GetMapping("/buy/{key}/{how}")
    @SeckillGate(key = "#key")
    open suspend fun buy(@PathVariable key: String, @PathVariable how: String) = end(how)

    @GetMapping("/service/buy/{key}/{how}")
    open suspend fun buyInService(@PathVariable key: String, @PathVariable how: String) = service.buy(key, how)

    @GetMapping("/flow/buy/{key}/{how}")
    @SeckillGate(key = "#key")
    open suspend fun buyInFlow(@PathVariable key: String, @PathVariable how: String): Flow<Int> = flow { emit(end(how).length) }

    @GetMapping("/context/{key}")
    @SeckillGate(key = "#key")
    open suspend fun onAnotherThread(@PathVariable key: String) = withContext(Dispatchers.IO) {
        delay(50)
        gates.release(GuardContext.currentPermit())
        service.whoIsCalling()
    }
}

data class Reply(val code: Int, val message: String)

@RestController
open class Enveloped {
    @GetMapping("/guess/{key}/{code}")
    @TwoGuesses
    open suspend fun guess(@PathVariable key: String, @PathVariable code: Int): Reply {
        delay(5)
        return Reply(code, "as asked")
    }

    @GetMapping("/flow/{key}/{code}")
    @TwoGuesses
    open fun guessInFlow(@PathVariable key: String, @PathVariable code: Int): Flow<Reply> = flow { emit(Reply(code, "")) }

    @GetMapping("/result/{key}/{code}")
    @TwoGuesses
    open fun guessInResult(@PathVariable key: String, @PathVariable code: Int): Any = runCatching { check(code == 200) }
}

open class InATransaction {
    @SeckillGate(key = "tea")
    @Transactional
    open suspend fun buy() = end("succeeds")
}

open class CallsItself {
    open fun inALambda() = Runnable { buy(1) }

    open fun inACoroutine() = runBlocking { buy(1) }

    open suspend fun afterAPause() {
        delay(1)
        buy(1)
    }

    open fun withADefault() = buy()

    open fun rightly(proxy: CallsItself) = Runnable { proxy.buy() }

    @SeckillGate(key = "tea")
    open fun buy(count: Int = 1) {}
}

open class ReactiveService {
    @TwoGuesses
    open suspend fun guess(key: String, how: String) = end(how)
}

@RestController
open class ReactiveRoutes(private val service: ReactiveService) {
    @GetMapping("/suspend/{key}/{how}")
    @TwoGuesses
    open suspend fun guess(@PathVariable key: String, @PathVariable how: String) = end(how)

    @GetMapping("/service/{key}/{how}")
    open suspend fun guessInService(@PathVariable key: String, @PathVariable how: String) = service.guess(key, how)

    @GetMapping("/flow/{key}/{how}")
    @TwoGuesses
    open fun guessInFlow(@PathVariable key: String, @PathVariable how: String): Flow<Int> = flow { emit(end(how).length) }

    @GetMapping("/suspend-flow/{key}/{how}")
    @TwoGuesses
    open suspend fun guessInLaterFlow(@PathVariable key: String, @PathVariable how: String): Flow<Int> =
        flow { emit(end(how).length) }

    @GetMapping("/who")
    @RateLimiter(key = "#{user.id}", capacity = 1, rate = 1, period = "1d")
    open suspend fun who(user: GuardUser): String = withContext(Dispatchers.Default) {
        "$user ${GuardContext.currentUser()} ${ReactiveGuardContext.currentUser().awaitSingle()}"
    }

    @GetMapping("/maybe")
    @AllowAnonymous
    open suspend fun maybe(user: GuardUser?): String = user?.id() ?: "nobody"

    @GetMapping("/admin")
    @RequireLogin(roles = ["admin"])
    open suspend fun admin(): String = "admin"
}
