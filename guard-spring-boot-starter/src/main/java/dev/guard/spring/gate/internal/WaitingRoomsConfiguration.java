package dev.guard.spring.gate.internal;

import dev.guard.gate.Gates;
import dev.guard.gate.WaitingRooms;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** The {@link WaitingRooms} bean. Spring reads this before it registers Guard's own {@code Gates}, whose lines these are. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnMissingBean(Gates.class)
final class WaitingRoomsConfiguration {
    @Bean
    @Lazy
    @ConditionalOnMissingBean
    WaitingRooms guardWaitingRooms(OwnLedger own) {
        return own.gates().rooms();
    }
}
