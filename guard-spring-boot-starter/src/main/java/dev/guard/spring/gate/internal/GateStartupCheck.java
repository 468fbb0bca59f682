package dev.guard.spring.gate.internal;

import dev.guard.gate.Gates;
import dev.guard.gate.ReservationHandler;
import dev.guard.gate.Reservations;
import dev.guard.spring.internal.SetupCheck;
import dev.guard.spring.internal.SetupException;
import dev.guard.spring.internal.SetupMistakes;
import dev.guard.spring.internal.aop.AnnotationScanner;
import java.lang.reflect.Method;
import java.util.List;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Stops start-up, rather than the first sale, if the application asks for gates that cannot work. */
final class GateStartupCheck implements SetupCheck {
    private final ConfigurableListableBeanFactory beans;
    private final GatedMethods methods;
    private final SetupMistakes mistakes;
    private final boolean configured;

    GateStartupCheck(ConfigurableListableBeanFactory beans, GatedMethods methods, boolean configured) {
        this.beans = beans;
        this.methods = methods;
        this.mistakes = SetupMistakes.of(beans);
        this.configured = configured;
    }

    @Override
    public void run() {
        boolean wanted = configured;
        for (Class<?> type : AnnotationScanner.beanClasses(beans)) {
            for (Method method : GatedMethods.in(type)) {
                wanted = true;
                methods.check(method, type, mistakes);
            }
        }
        if (wanted) {
            mistakes.check(() -> beans.getBean(Gates.class));
        }
        if (ReservationsConfiguration.hasHandler(beans)) {
            startSweeping();
        }
    }

    /** A node may have nothing but a handler, so that no other bean asks for the reservations. */
    private void startSweeping() {
        if (beans.getBeanProvider(ReservationHandler.class).getIfUnique() == null) {
            throw new SetupException(
                    "There are several ReservationHandler beans, and Guard cannot choose: "
                            + List.of(beans.getBeanNamesForType(ReservationHandler.class)) + ".",
                    "Keep one, or mark one as @Primary and have it call the others.");
        }
        beans.getBean(Reservations.class);
    }
}
