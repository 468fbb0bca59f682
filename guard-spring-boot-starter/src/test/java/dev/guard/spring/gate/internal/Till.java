package dev.guard.spring.gate.internal;

import dev.guard.spring.annotation.SeckillGate;
import java.io.IOException;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Gated methods whose bodies the tests supply. */
class Till {
    interface Body {
        void run() throws IOException;
    }

    static final class WrongAnswer extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    static final String KEY = "G1";

    @SeckillGate(key = KEY, member = "#member", spendOn = WrongAnswer.class)
    @Transactional
    void inTransaction(String member, Body body) throws IOException {
        body.run();
    }

    @SeckillGate(key = KEY, member = "#member")
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    void inNewTransaction(String member, Body body) throws IOException {
        body.run();
    }

    @SeckillGate(key = KEY, member = "#member")
    @Transactional(propagation = Propagation.NESTED)
    void behindSavepoint(String member, Body body) throws IOException {
        body.run();
    }

    @SeckillGate(key = KEY, member = "#member", spendOn = WrongAnswer.class)
    void plain(String member, Body body) throws IOException {
        body.run();
    }
}
