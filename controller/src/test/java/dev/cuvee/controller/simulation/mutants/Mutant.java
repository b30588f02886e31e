package dev.cuvee.controller.simulation.mutants;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.collect.MoreCollectors.onlyElement;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/**
 * The controller without one safety check.
 *
 * @param test the test that must fail, as {@code Class#method}. Null stands for the simulation
 */
record Mutant(String name, List<Edit> edits, @Nullable String test) {
  /** Replaces text that the class has exactly once. A space matches any white space. */
  record Edit(String className, String before, String after) {}

  static Mutant without(String check) {
    return new Mutant(check, List.of(), null);
  }

  Mutant edit(String className, String before, String after) {
    Edit edit = new Edit(className, before, after);
    return new Mutant(name, ImmutableList.<Edit>builder().addAll(edits).add(edit).build(), test);
  }

  Mutant fails(String test) {
    return new Mutant(name, edits, test);
  }

  /** Writes the changed sources and their classes to the folder. */
  void compileInto(Path folder) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", folder.toString()));
    for (Edit edit : edits) {
      Path copy = folder.resolve(edit.className() + ".java");
      if (Files.notExists(copy)) {
        Files.copy(sourceOf(edit.className(), Path.of("src/main/java")), copy);
        arguments.add(copy.toString());
      }
      Files.writeString(copy, apply(edit, Files.readString(copy)));
    }
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, null, arguments.toArray(String[]::new));
    checkState(status == 0, "The %s mutant does not compile", name);
  }

  static Path sourceOf(String className, Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files.filter(file -> file.endsWith(className + ".java")).collect(onlyElement());
    }
  }

  private String apply(Edit edit, String source) {
    String words =
        Splitter.on(' ').splitToStream(edit.before()).map(Pattern::quote).collect(joining("\\s+"));
    Matcher matcher = Pattern.compile(words).matcher(source);
    checkState(
        matcher.results().count() == 1,
        "The %s mutant no longer applies. %s must have this exactly once: %s",
        name,
        edit.className(),
        edit.before());
    return matcher.replaceFirst(Matcher.quoteReplacement(edit.after()));
  }
}
