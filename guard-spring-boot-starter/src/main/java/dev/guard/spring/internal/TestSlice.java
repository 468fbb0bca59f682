package dev.guard.spring.internal;

import org.springframework.beans.factory.ListableBeanFactory;

/** A bean of this type says that the application is one of Boot's test slices, which leave most beans out. */
public final class TestSlice {
    public static boolean isIn(ListableBeanFactory beans) {
        return beans.getBeanNamesForType(TestSlice.class).length > 0;
    }
}
