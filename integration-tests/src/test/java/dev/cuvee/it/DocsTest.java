package dev.cuvee.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import dev.cuvee.cli.Cuvee;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.commonmark.node.Code;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.ParameterException;

/** What can be checked of the manual without a cluster. {@link ManualIT} runs its commands. */
class DocsTest {
  private static final Path ROOT = Path.of("..");
  private static final String TEST_NAME = "[A-Z]\\w*[a-z0-9](Test|IT|Contract)(\\.\\w+)?";
  private static final Pattern METHOD = Pattern.compile("(?m)^  void (\\w+)\\(");

  private static List<Page> pages;

  @BeforeAll
  static void read() throws IOException {
    pages = Page.allIn(ROOT);
  }

  @Test
  void everyTestThatAPageNamesExists() throws IOException {
    Set<String> tests = tests();

    assertThat(pages.stream().flatMap(page -> page.all(Code.class)).map(Code::getLiteral))
        .filteredOn(code -> code.matches(TEST_NAME))
        .isNotEmpty()
        .filteredOn(name -> !tests.contains(name))
        .isEmpty();
  }

  @Test
  void everyLinkLeadsToAFileAndItsHeading() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Page page : pages) {
      for (String link : page.links()) {
        if (!leadsSomewhere(page, link)) {
          broken.add(page + ": " + link);
        }
      }
    }

    assertThat(broken).isEmpty();
  }

  @Test
  void theReadmeListsEveryPage() throws IOException {
    List<String> links = Page.read(ROOT.resolve("README.md")).links();

    assertThat(pages)
        .map(page -> ROOT.relativize(page.file()).toString())
        .filteredOn(page -> !links.contains(page))
        .containsExactly("README.md");
  }

  @Test
  void commandsThatAreNotRunAtLeastParse() {
    List<String> refused = new ArrayList<>();
    int parsed = 0;
    for (Page page : pages) {
      for (ShellBlock block : page.shellBlocks()) {
        if (block.whyNotRun().isPresent()) {
          for (List<String> arguments : block.cuveeCalls()) {
            try {
              Cuvee.commandLine().parseArgs(arguments.toArray(String[]::new));
              parsed++;
            } catch (ParameterException e) {
              refused.add(block + ": " + e.getMessage());
            }
          }
        }
      }
    }

    assertThat(refused).isEmpty();
    assertThat(parsed).isPositive();
  }

  private static boolean leadsSomewhere(Page from, String link) throws IOException {
    List<String> parts = Splitter.on('#').splitToList(link);
    Path file = parts.get(0).isEmpty() ? from.file() : from.file().resolveSibling(parts.get(0));
    return Files.exists(file)
        && (parts.size() == 1 || Page.read(file).anchors().contains(parts.get(1)));
  }

  /** Each test class of any module, and each of its methods as {@code Class.method}. */
  private static Set<String> tests() throws IOException {
    Set<String> tests = new HashSet<>();
    for (Path module : MoreFiles.listFiles(ROOT)) {
      for (Path source : sourcesIn(module.resolve("src/test/java"))) {
        String name = MoreFiles.getNameWithoutExtension(source);
        tests.add(name);
        METHOD
            .matcher(Files.readString(source))
            .results()
            .forEach(method -> tests.add(name + "." + method.group(1)));
      }
    }
    return tests;
  }

  private static List<Path> sourcesIn(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> MoreFiles.getFileExtension(file).equals("java")).toList();
    }
  }
}
