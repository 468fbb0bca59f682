databaseChangeLog:
  - changeSet:
      id: guard-ledger
      author: guard
      changes:
        - sqlFile: { dbms: "mysql,mariadb", path: dev/guard/jdbc/schema-mysql.sql }
        - sqlFile: { dbms: postgresql, path: dev/guard/jdbc/schema-postgresql.sql }
        - sqlFile: { dbms: h2, path: dev/guard/jdbc/schema-h2.sql }
  - changeSet:
      id: guard-ledger-2
      author: guard
      changes:
        - sqlFile: { dbms: "mysql,mariadb", path: dev/guard/jdbc/schema-2-mysql.sql }
        - sqlFile: { dbms: postgresql, path: dev/guard/jdbc/schema-2-postgresql.sql }
        - sqlFile: { dbms: h2, path: dev/guard/jdbc/schema-2-h2.sql }
  - changeSet:
      id: guard-ledger-3
      author: guard
      changes:
        - sqlFile: { dbms: "mysql,mariadb", path: dev/guard/jdbc/schema-3-mysql.sql }
        - sqlFile: { dbms: postgresql, path: dev/guard/jdbc/schema-3-postgresql.sql }
        - sqlFile: { dbms: h2, path: dev/guard/jdbc/schema-3-h2.sql }
  - changeSet:
      id: guard-ledger-4
      author: guard
      changes:
        - sqlFile: { dbms: "mysql,mariadb", path: dev/guard/jdbc/schema-4-mysql.sql }
        - sqlFile: { dbms: postgresql, path: dev/guard/jdbc/schema-4-postgresql.sql }
        - sqlFile: { dbms: h2, path: dev/guard/jdbc/schema-4-h2.sql }
