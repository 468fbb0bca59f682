package dev.guard.spring;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import dev.guard.spring.internal.aop.CurrentRequest;
import dev.guard.spring.session.GuardSecurity;
import dev.guard.spring.test.GuardRequests;
import dev.guard.spring.test.ReactiveGuardRequests;
import dev.guard.spring.web.ReactiveRefusalFormat;
import dev.guard.spring.web.RefusalFormat;
import dev.guard.spring.web.RefusalWriter;
import dev.guard.spring.web.internal.config.GuardWebAutoConfiguration;
import dev.guard.spring.web.internal.config.GuardWebFluxAutoConfiguration;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Configuration;

class ArchitectureTest {
    private static final JavaClasses GUARD = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("dev.guard");

    /** Static methods have no bean to ask, so these reach into the internals. So do the helpers for tests. */
    private static final Class<?>[] STATIC_ENTRY_POINTS = {
        GuardContext.class, ReactiveGuardContext.class, GuardSecurity.class
    };

    @Test
    void theCoreNeedsOnlyJjwtSlf4jAndCaffeine() {
        classes()
                .that()
                .resideOutsideOfPackage("dev.guard.spring..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "dev.guard..",
                        "java..",
                        "javax.crypto..",
                        "io.jsonwebtoken..",
                        "org.slf4j..",
                        "com.github.benmanes.caffeine..",
                        "org.jspecify..")
                .check(GUARD);
    }

    @ParameterizedTest
    @ValueSource(strings = {"session", "ratelimit", "gate"})
    void theFeaturesNeverImportEachOther(String feature) {
        String[] others = Stream.of("session", "ratelimit", "gate")
                .filter(other -> !other.equals(feature))
                .flatMap(other -> Stream.of("dev.guard." + other + "..", "dev.guard.spring." + other + ".."))
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAnyPackage("dev.guard." + feature + "..", "dev.guard.internal..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(others)
                .check(GUARD);
        noClasses()
                .that()
                .resideInAPackage("dev.guard.spring." + feature + "..")
                .should()
                .dependOnClassesThat(JavaClass.Predicates.resideInAnyPackage(others)
                        .and(DescribedPredicate.not(JavaClass.Predicates.simpleName("GuardUser"))))
                .check(GUARD);
    }

    @Test
    void noLibraryOrInternalTypeAppearsInThePublicApi() {
        DescribedPredicate<JavaClass> hidden = JavaClass.Predicates.resideInAnyPackage(
                "io.jsonwebtoken..", "io.lettuce..", "com.fasterxml..", "dev.guard..internal..");
        noMethods()
                .that()
                .arePublic()
                .and()
                .areDeclaredInClassesThat(DescribedPredicate.not(resideInAPackage("..internal.."))
                        .and(JavaClass.Predicates.TOP_LEVEL_CLASSES))
                .and()
                .areDeclaredInClassesThat()
                .arePublic()
                .should()
                .haveRawReturnType(hidden)
                .orShould()
                .haveRawParameterTypes(DescribedPredicate.anyElementThat(hidden))
                .check(GUARD);
    }

    @Test
    void servletTypesStayInPackagesNamedServlet() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..servlet..")
                .and()
                .doNotBelongToAnyOf(
                        RefusalFormat.class,
                        RefusalWriter.class,
                        GuardSecurity.class,
                        GuardRequests.class,
                        GuardWebAutoConfiguration.class)
                .should()
                .dependOnClassesThat(JavaClass.Predicates.resideInAnyPackage(
                                "jakarta.servlet..",
                                "org.springframework..servlet..",
                                "org.springframework.web.context..",
                                "org.springframework.web.filter..",
                                "org.springframework.security..web..")
                        .and(DescribedPredicate.not(resideInAPackage("org.springframework.security.web.server.."))))
                .check(GUARD);
    }

    @Test
    void webFluxTypesStayInPackagesNamedReactive() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..reactive..")
                .and()
                .doNotBelongToAnyOf(
                        ReactiveGuardContext.class,
                        ReactiveRefusalFormat.class,
                        ReactiveGuardRequests.class,
                        GuardWebFluxAutoConfiguration.class)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.springframework..reactive..",
                        "org.springframework.web.server..",
                        "org.springframework.security.web.server..",
                        "reactor.netty.http.server..")
                .check(GUARD);
    }

    @ParameterizedTest
    @CsvSource({"servlet, reactive", "reactive, servlet"})
    void oneAdapterNeverUsesTheOther(String one, String other) {
        noClasses()
                .that()
                .resideInAPackage("dev.guard.." + one + "..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.guard.." + other + "..")
                .check(GUARD);
    }

    @Test
    void rulesAndExpressionsAreGivenTheirRequestAndKnowNoAdapter() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.guard.spring.annotation",
                        "dev.guard.spring.*.internal",
                        "dev.guard.spring.internal",
                        "dev.guard.spring.internal.expression",
                        "dev.guard.spring.internal.request")
                .should()
                .dependOnClassesThat(
                        JavaClass.Predicates.resideInAnyPackage("dev.guard..servlet..", "dev.guard..reactive..")
                                .or(JavaClass.Predicates.belongToAnyOf(CurrentRequest.class, GuardContext.class)))
                .check(GUARD);
    }

    /** Wiring may pass a {@code javax.sql.DataSource} on, a key may be made from a date of {@code java.sql}, and {@code Errors} reads SQL states. */
    @Test
    void onlyTheLedgerAndTheTestSlicesDatabaseUseJdbc() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.guard.spring.gate.internal.jdbc..")
                .and()
                .doNotHaveSimpleName("SliceDatabase")
                .and()
                .doNotHaveSimpleName("Errors")
                .should()
                .dependOnClassesThat(JavaClass.Predicates.resideInAnyPackage("java.sql..", "org.springframework.jdbc..")
                        .and(DescribedPredicate.not(JavaClass.Predicates.assignableTo(java.util.Date.class))))
                .check(GUARD);
    }

    @Test
    void noPackagesDependOnEachOtherInACycle() {
        SlicesRuleDefinition.slices()
                .matching("dev.(**)")
                .should()
                .beFreeOfCycles()
                .check(GUARD);
    }

    @Test
    void theApiImportsNoInternals() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..internal..", "dev.guard.spring.test")
                .and()
                .doNotBelongToAnyOf(STATIC_ENTRY_POINTS)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.guard..internal..")
                .check(GUARD);
    }

    @Test
    void theStartersApiPackagesHoldNoWiringAndNoHiddenClasses() {
        classes()
                .that()
                .resideInAPackage("dev.guard.spring..")
                .and()
                .resideOutsideOfPackage("..internal..")
                .and()
                .areTopLevelClasses()
                .and()
                .doNotHaveSimpleName("package-info")
                .should()
                .bePublic()
                .andShould()
                .notBeMetaAnnotatedWith(Configuration.class)
                .check(GUARD);
    }

    @Test
    void theStartersSharedCodeImportsNoFeature() {
        noClasses()
                .that()
                .resideInAPackage("dev.guard.spring.internal..")
                .should()
                .dependOnClassesThat(resideInAPackage("dev.guard.spring.*..")
                        .and(DescribedPredicate.not(JavaClass.Predicates.resideInAnyPackage(
                                "dev.guard.spring.internal..", "dev.guard.spring.annotation"))))
                .check(GUARD);
    }

    @Test
    void theSmallToolsKnowNothingOfRedis() {
        noClasses()
                .that()
                .resideInAPackage("dev.guard.internal.support")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.guard.internal.redis")
                .check(GUARD);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(GUARD.stream().map(JavaClass::getPackage).distinct())
                .isNotEmpty()
                .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
    }
}
