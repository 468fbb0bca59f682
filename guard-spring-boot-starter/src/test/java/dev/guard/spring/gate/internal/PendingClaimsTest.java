package dev.guard.spring.gate.internal;

import dev.guard.testing.Database;
import org.junit.jupiter.api.Nested;

class PendingClaimsTest {

    @Nested
    class OnH2 extends PendingClaimsContract {
        OnH2() {
            super(Database.H2);
        }
    }

    @Nested
    class OnMariaDb extends PendingClaimsContract {
        OnMariaDb() {
            super(Database.MARIADB);
        }
    }

    @Nested
    class OnPostgreSql extends PendingClaimsContract {
        OnPostgreSql() {
            super(Database.POSTGRESQL);
        }
    }
}
