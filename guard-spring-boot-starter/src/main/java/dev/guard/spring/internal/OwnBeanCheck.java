package dev.guard.spring.internal;

import java.util.Arrays;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;

/**
 * Stops an application that declares its own bean in place of one of Guard's, or beside it. Guard's checks would not use
 * that bean, so the two would disagree about who is logged in or what is sold.
 *
 * <p>A proxy that a post-processor puts round Guard's bean keeps its name, and passes. So does a test's mock.
 */
public final class OwnBeanCheck implements SetupCheck {
    private final ListableBeanFactory beans;
    private final Class<?> type;
    private final String guardsBean;

    public OwnBeanCheck(ListableBeanFactory beans, Class<?> type, String guardsBean) {
        this.beans = beans;
        this.type = type;
        this.guardsBean = guardsBean;
    }

    @Override
    public void run() {
        for (String name : beans.getBeanNamesForType(type, true, false)) {
            if (!isGuards(name) && !isMadeByGuard(beans.getBean(name)) && !isMock(beans.getBean(name))) {
                SetupMistakes.of(beans)
                        .add(
                                "The bean '" + name + "' is the application's own " + type.getSimpleName()
                                        + ", which Guard's checks would not use.",
                                "Remove it, and inject Guard's. To add behaviour, put it in a bean of another type that"
                                        + " calls Guard's, or in an aspect.");
            }
        }
    }

    /** An application may choose the same name for its own bean. Guard's is the one that would give way to it. */
    private boolean isGuards(String name) {
        return name.equals(guardsBean)
                && beans.findAnnotationOnBean(name, ConditionalOnMissingBean.class, false) != null;
    }

    /** Such as the result of {@code sessions.forAccount("staff")}, which the application has made a bean of. */
    private boolean isMadeByGuard(Object bean) {
        return AopProxyUtils.ultimateTargetClass(bean).getName().startsWith(type.getPackageName() + ".internal.");
    }

    /** Mockito is no dependency, but every class that it makes for an interface also has an interface of Mockito's. */
    public static boolean isMock(Object bean) {
        return Arrays.stream(AopProxyUtils.ultimateTargetClass(bean).getInterfaces())
                .anyMatch(each -> each.getName().startsWith("org.mockito."));
    }
}
