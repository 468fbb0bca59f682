package dev.guard.spring.gate.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.guard.spring.internal.SetupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.io.ClassPathResource;

/**
 * The scripts of one dialect, in order. To change the schema, add the next file for each dialect, by these rules:
 *
 * <ul>
 *   <li>A released script never changes, since migration tools keep its checksum.
 *   <li>Its last statement raises the version, as in {@code UPDATE sk_token_schema SET version = 5 WHERE version = 4}.
 *   <li>Every statement is safe to run twice. MySQL and H2 commit at each change of a table, so a script whose node has
 *       died halfway is run again from its start. MySQL has no {@code IF NOT EXISTS} for a column or an index, so there
 *       Guard passes over the error which says that such a change was made.
 *   <li>On H2, give a table's text keys a domain before altering it, as script 4 does.
 *   <li>A statement ends with a semicolon at the end of a line, and a comment has a line to itself.
 * </ul>
 */
record SchemaScripts(List<String> files) {

    static SchemaScripts of(Dialect dialect) {
        return new SchemaScripts(IntStream.iterate(1, number -> number + 1)
                .mapToObj(dialect::migrationFile)
                .takeWhile(file -> resource(file).exists())
                .toList());
    }

    /** The version that the last script stores. */
    int latest() {
        return files.size();
    }

    List<String> above(int version) {
        return files.subList(Math.min(version, latest()), latest());
    }

    void runAbove(int version, Statements sql) {
        for (String file : above(version)) {
            for (String statement : statementsOf(file)) {
                run(statement, file, sql);
            }
        }
    }

    private static void run(String statement, String file, Statements sql) {
        try {
            sql.execute(statement);
        } catch (RuntimeException e) {
            if (sql.dialect() != Dialect.MYSQL || !SqlStates.alteredBefore(e)) {
                throw new SetupException(
                        "Guard could not run " + file + ": "
                                + NestedExceptionUtils.getMostSpecificCause(e).getMessage(),
                        "Run it and the later scripts from the starter's jar directly on the database, as a user who may"
                                + " create and alter tables.",
                        e);
            }
        }
    }

    private static List<String> statementsOf(String file) {
        try {
            String script = resource(file).getContentAsString(UTF_8).replaceAll("(?m)^--.*", "");
            return List.of(script.strip().split("(?m);$\\s*"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ClassPathResource resource(String file) {
        return new ClassPathResource(file, SchemaScripts.class.getClassLoader());
    }
}
