package dev.guard.spring.internal.aop;

import java.util.ArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/** Listens to every transaction manager, so that a call learns of the commits of the services that it calls. */
public final class CommitListener implements BeanPostProcessor, TransactionExecutionListener {

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof ConfigurableTransactionManager manager) {
            // A new list, since the application may have given one that cannot be changed.
            manager.setTransactionExecutionListeners(
                    new ArrayList<>(Stream.concat(manager.getTransactionExecutionListeners().stream(), Stream.of(this))
                            .toList()));
        }
        return bean;
    }

    /** A commit that failed counts too, since only its answer may have been lost. */
    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        if (transaction.isNewTransaction() && !transaction.isReadOnly()) {
            CallNotes.committed(CurrentRequest.get());
        }
    }
}
