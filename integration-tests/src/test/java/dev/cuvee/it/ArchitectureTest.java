package dev.cuvee.it;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.cuvee.controller.queue.tasks.TaskQueue;
import dev.cuvee.controller.state.catalog.Catalog;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.tasktype.TaskGenerator;
import dev.cuvee.controller.work.autocompaction.AutoCompactor;
import dev.cuvee.controller.work.compaction.Compactions;
import dev.cuvee.controller.work.load.Publisher;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules of docs/architecture.md. They are here because this module sees all the others. */
class ArchitectureTest {
  private static final List<String> MODULES =
      List.of(
          "common-proto",
          "segment-format",
          "ingest",
          "engine",
          "controller",
          "iceberg",
          "minion",
          "broker",
          "cli");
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
        .layer("ingest")
        .definedBy("dev.cuvee.ingest..")
        .layer("engine")
        .definedBy("dev.cuvee.engine..")
        .layer("controller")
        .definedBy("dev.cuvee.controller..")
        .layer("iceberg")
        .definedBy("dev.cuvee.iceberg..")
        .layer("minion")
        .definedBy("dev.cuvee.minion..")
        .layer("broker")
        .definedBy("dev.cuvee.broker..")
        .layer("cli")
        .definedBy("dev.cuvee.cli..")
        .whereLayer("proto")
        .mayOnlyAccessLayers("format")
        .whereLayer("format")
        .mayNotAccessAnyLayer()
        .whereLayer("ingest")
        .mayOnlyAccessLayers("format")
        .whereLayer("engine")
        .mayOnlyAccessLayers("format")
        .whereLayer("controller")
        .mayOnlyAccessLayers("proto", "format", "ingest", "engine")
        .whereLayer("iceberg")
        .mayOnlyAccessLayers("proto", "format", "ingest", "engine", "controller", "minion")
        .whereLayer("iceberg")
        .mayOnlyBeAccessedByLayers("cli")
        .whereLayer("minion")
        .mayOnlyAccessLayers("proto", "format", "ingest", "engine")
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
  void theFormatTheReadersAndTheEngineKnowNothingOfTheCluster() {
    forbid(
        List.of("dev.cuvee.format..", "dev.cuvee.ingest..", "dev.cuvee.engine.."),
        "dev.cuvee.proto..",
        "org.apache.zookeeper..",
        "org.apache.curator..",
        "io.grpc..",
        "io.javalin..");
  }

  @Test
  void eachGroupOfTheControllerUsesOnlyThoseBelowIt() {
    List<List<String>> topDown =
        List.of(
            List.of("api"),
            List.of("advice"),
            List.of("work", "upkeep"),
            List.of("queue"),
            List.of("tasktype"),
            List.of("state"));
    List<String> above = new ArrayList<>(List.of("dev.cuvee.controller"));
    for (List<String> layer : topDown) {
      for (String name : layer) {
        Stream<String> beside =
            layer.stream().filter(other -> !other.equals(name)).map(ArchitectureTest::group);
        forbid(List.of(group(name)), Stream.concat(above.stream(), beside).toArray(String[]::new));
      }
      layer.forEach(name -> above.add(group(name)));
    }
    classes()
        .that()
        .resideInAPackage("dev.cuvee.controller..")
        .should()
        .resideInAnyPackage(above.toArray(String[]::new))
        .check(PRODUCT);
  }

  @Test
  void onlyTheApiServesCalls() {
    forbid(
        Stream.of("advice", "work", "upkeep", "queue", "tasktype", "state")
            .map(ArchitectureTest::group)
            .toList(),
        "io.grpc..",
        "io.javalin..");
  }

  @Test
  void theCatalogAndTheQueueKnowNoZooKeeper() {
    forbid(
        List.of(group("state.catalog"), group("queue"), group("tasktype")),
        "org.apache.zookeeper..",
        "org.apache.curator..");
  }

  @Test
  void theQueueKnowsNoTaskType() {
    forbid(List.of(group("queue"), group("tasktype")), group("work"));
    noClasses()
        .that()
        .resideInAPackage(group("queue"))
        .should()
        .dependOnClassesThat(
            assignableTo(TaskGenerator.class).and(not(equivalentTo(TaskGenerator.class))))
        .check(PRODUCT);
  }

  @Test
  void nothingAsksWhichKindOfGeneratorItHas() {
    assertThat(PRODUCT.stream().flatMap(type -> type.getInstanceofChecks().stream()))
        .isNotEmpty()
        .noneMatch(check -> check.getRawType().isAssignableTo(TaskGenerator.class));
  }

  @Test
  void onlyOneModuleUsesIcebergAndNoneHadoop() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.cuvee.iceberg..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.iceberg..")
        .check(PRODUCT);
    forbid(List.of("dev.cuvee.."), "org.apache.hadoop..");
  }

  @Test
  void theWorkOnIcebergTablesMeetsTheClusterInOnePackage() {
    forbid(
        Stream.of("leaves", "lake", "rewrite", "maintain")
            .map("dev.cuvee.iceberg.%s.."::formatted)
            .toList(),
        "dev.cuvee.minion..",
        "io.grpc..",
        "io.javalin..",
        group("queue"),
        group("state.catalog"));
    forbid(List.of("dev.cuvee.iceberg.."), "dev.cuvee.minion.worker..");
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

  /** All of the task types' code is pure, but for the few classes that begin a transaction. */
  @Test
  void planningReadsNeitherAClockNorAFile() {
    noClasses()
        .that()
        .resideInAPackage(group("work"))
        .and(not(belongToAnyOf(AutoCompactor.class, Compactions.class, Publisher.class)))
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(
            InstantSource.class,
            Clock.class,
            Files.class,
            Catalog.class,
            TaskQueue.class,
            DeepStore.class)
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(System.class, "nanoTime")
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

  private static String group(String name) {
    return "dev.cuvee.controller." + name + "..";
  }
}
