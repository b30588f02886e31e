package dev.cuvee.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DocsTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern MENTION =
      Pattern.compile("`([A-Z]\\w*[a-z0-9](?:Test|IT)(?:\\.\\w+)?)`");
  private static final Pattern METHOD = Pattern.compile("(?m)^  void (\\w+)\\(");

  @Test
  void everyTestThatAPageNamesExists() throws IOException {
    List<String> named = found(MENTION, ROOT.resolve("README.md"));
    for (Path page : filesIn(ROOT.resolve("docs"), "md")) {
      named.addAll(found(MENTION, page));
    }
    Set<String> tests = tests();

    assertThat(named).isNotEmpty().filteredOn(name -> !tests.contains(name)).isEmpty();
  }

  /** Each test class of any module, and each of its methods as {@code Class.method}. */
  private static Set<String> tests() throws IOException {
    Set<String> tests = new HashSet<>();
    for (Path module : MoreFiles.listFiles(ROOT)) {
      for (Path source : filesIn(module.resolve("src/test/java"), "java")) {
        String name = MoreFiles.getNameWithoutExtension(source);
        tests.add(name);
        found(METHOD, source).forEach(method -> tests.add(name + "." + method));
      }
    }
    return tests;
  }

  private static List<String> found(Pattern pattern, Path file) throws IOException {
    return new ArrayList<>(
        pattern.matcher(Files.readString(file)).results().map(match -> match.group(1)).toList());
  }

  private static List<Path> filesIn(Path folder, String extension) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> MoreFiles.getFileExtension(file).equals(extension)).toList();
    }
  }
}
