package dev.cuvee.controller.simulation.mutants;

import static com.google.common.base.Preconditions.checkState;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.cuvee.controller.simulation.Seeds;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs a mutant in this JVM, so that the compiler and the libraries are warm for the next. */
final class MutantRun {
  private static final long MAX_SEEDS = Long.getLong("simulation.seeds", 5_000);

  private MutantRun() {}

  /** Says what noticed the mutant. Empty if nothing did. */
  static Optional<String> run(Mutant mutant) throws Exception {
    Path folder = Files.createTempDirectory("mutant");
    try {
      String test = mutant.test();
      if (test != null) {
        checkState(!fails(test, folder), "%s fails even with the check", test);
      }
      mutant.compileInto(folder);
      if (test == null) {
        return simulate(folder);
      }
      return fails(test, folder) ? Optional.of(test + " fails") : Optional.empty();
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private static Optional<String> simulate(Path changed) throws Exception {
    try (ControllerLoader loader = new ControllerLoader(changed)) {
      Object violation =
          loader
              .loadClass(Seeds.class.getName())
              .getMethod("firstViolation", long.class)
              .invoke(null, MAX_SEEDS);
      return ((Optional<?>) violation).map(Object::toString);
    }
  }

  private static boolean fails(String test, Path changed) throws Exception {
    List<String> classAndMethod = Splitter.on('#').splitToList(test);
    Path root = Path.of("src/test/java");
    String className =
        root.relativize(Mutant.sourceOf(classAndMethod.get(0), root))
            .toString()
            .replace(".java", "")
            .replace('/', '.');
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    try (ControllerLoader loader = new ControllerLoader(changed)) {
      LauncherFactory.create()
          .execute(
              LauncherDiscoveryRequestBuilder.request()
                  .selectors(selectMethod(loader.loadClass(className), classAndMethod.get(1)))
                  .filters(EngineFilter.includeEngines("junit-jupiter"))
                  .build(),
              listener);
    }
    TestExecutionSummary summary = listener.getSummary();
    checkState(summary.getTestsStartedCount() > 0, "%s did not run", test);
    return summary.getTestsFailedCount() > 0;
  }

  /** Loads the controller and its tests anew, and prefers the classes in the given folder. */
  private static final class ControllerLoader extends URLClassLoader {
    ControllerLoader(Path changed) throws IOException {
      super(new URL[0]);
      for (Path folder :
          List.of(changed, Path.of("target/classes"), Path.of("target/test-classes"))) {
        addURL(folder.toUri().toURL());
      }
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (!name.startsWith("dev.cuvee.controller.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }
}
