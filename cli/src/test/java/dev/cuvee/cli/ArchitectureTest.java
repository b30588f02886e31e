package dev.cuvee.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The rules of docs/architecture.md. They are here because this module sees all the others. */
class ArchitectureTest {
  private static final List<String> MODULES =
      List.of("common-proto", "segment-format", "controller", "minion", "broker", "cli");
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPaths(
              MODULES.stream().map(name -> Path.of("..", name, "target/classes")).toList());

  @Test
  void theRolesMeetOnlyInTheCommand() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("proto")
        .definedBy("dev.cuvee.proto..")
        .layer("format")
        .definedBy("dev.cuvee.format..")
        .layer("controller")
        .definedBy("dev.cuvee.controller..")
        .layer("minion")
        .definedBy("dev.cuvee.minion..")
        .layer("broker")
        .definedBy("dev.cuvee.broker..")
        .layer("cli")
        .definedBy("dev.cuvee.cli..")
        .whereLayer("proto")
        .mayNotAccessAnyLayer()
        .whereLayer("format")
        .mayNotAccessAnyLayer()
        .whereLayer("controller")
        .mayOnlyAccessLayers("proto", "format")
        .whereLayer("minion")
        .mayOnlyAccessLayers("proto", "format")
        .whereLayer("broker")
        .mayOnlyAccessLayers("proto", "format")
        .ensureAllClassesAreContainedInArchitecture()
        .check(PRODUCT);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.cuvee.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void theFormatAndTheEngineKnowNothingOfTheCluster() {
    forbid(
        List.of("dev.cuvee.format..", "dev.cuvee.minion.engine.."),
        "dev.cuvee.proto..",
        "org.apache.zookeeper..",
        "org.apache.curator..",
        "io.grpc..",
        "io.javalin..");
  }

  @Test
  void theCatalogAndTheQueueKnowNoTransport() {
    forbid(
        List.of(
            "dev.cuvee.controller.catalog..",
            "dev.cuvee.controller.tasks..",
            "dev.cuvee.controller.tasktype.."),
        "org.apache.zookeeper..",
        "org.apache.curator..",
        "io.grpc..",
        "io.javalin..");
  }

  @Test
  void theQueueKnowsNoTaskType() {
    forbid(
        List.of("dev.cuvee.controller.tasks..", "dev.cuvee.controller.tasktype.."),
        "dev.cuvee.controller.planning..",
        "dev.cuvee.controller.compaction..",
        "dev.cuvee.controller.rewrite..",
        "dev.cuvee.controller.ingest..");
  }

  @Test
  void nativeSqlRunsOnlyInTheBroker() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.cuvee.broker..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.duckdb..", "java.sql..")
        .check(PRODUCT);
  }

  @Test
  void planningReadsNeitherAClockNorAFile() {
    noClasses()
        .that()
        .resideInAPackage("dev.cuvee.controller.planning..")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(InstantSource.class, Files.class)
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .check(PRODUCT);
  }

  @Test
  void everyPackageSaysItsJob() {
    assertThat(PRODUCT.stream().map(JavaClass::getPackageName).distinct())
        .isNotEmpty()
        .filteredOn(name -> MODULES.stream().noneMatch(module -> describes(module, name)))
        .isEmpty();
  }

  private static boolean describes(String module, String packageName) {
    Path info =
        Path.of("..", module, "src/main/java", packageName.replace('.', '/'), "package-info.java");
    try {
      return Files.exists(info) && Files.readString(info).startsWith("/**");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void forbid(List<String> packages, String... others) {
    noClasses()
        .that()
        .resideInAnyPackage(packages.toArray(String[]::new))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(others)
        .check(PRODUCT);
  }
}
