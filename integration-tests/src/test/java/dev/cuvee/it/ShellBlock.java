package dev.cuvee.it;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.HtmlBlock;

/**
 * Commands in the manual. CONTRIBUTING.md gives the rules for writing them.
 *
 * @param place the file and line
 * @param shownOutput what the page says that they print
 */
record ShellBlock(
    String place, String commands, Optional<String> shownOutput, Optional<String> whyNotRun) {
  private static final Map<Pattern, String> NOT_RUN =
      Map.of(
          Pattern.compile("(?m)^(\\w+=\\S+ )*docker\\b"), "it needs Docker",
          Pattern.compile("(?m)^(mvn|bin/benchmark|\\.ci/)"), "it builds or measures",
          Pattern.compile("cuvee (zookeeper|controller|minion|broker|Start|demo --serve)"),
              "it starts a server other than 'cuvee start'");
  private static final Pattern MARK = Pattern.compile("<!-- not run: (.+) -->");
  private static final Pattern CUVEE = Pattern.compile("(?m)(?:^|\\(|bin/)cuvee (.*)");
  private static final Pattern WORD = Pattern.compile("(?:'[^']*'|\"[^\"]*\"|[^\\s'\"])+");

  static boolean isShell(FencedCodeBlock code) {
    return code.getInfo().matches("bash|sh|shell|console");
  }

  static ShellBlock of(Path file, FencedCodeBlock code) {
    String place = file + ":" + (code.getSourceSpans().get(0).getLineIndex() + 1);
    String commands = code.getLiteral();
    Optional<String> output = Optional.empty();
    if (code.getInfo().equals("console")) {
      output = Optional.of(commands.replaceAll("(?m)^\\$ .*\n", ""));
      commands = commands.replaceAll("(?m)^(?!\\$ ).*\n|^\\$ ", "");
    } else if (code.getNext() instanceof FencedCodeBlock next && next.getInfo().equals("text")) {
      output = Optional.of(next.getLiteral());
    }
    return new ShellBlock(place, commands, output, whyNotRun(code, commands));
  }

  private static Optional<String> whyNotRun(FencedCodeBlock code, String commands) {
    if (code.getPrevious() instanceof HtmlBlock html && MARK.matcher(html.getLiteral()).find()) {
      return MARK.matcher(html.getLiteral()).results().map(mark -> mark.group(1)).findFirst();
    }
    return NOT_RUN.entrySet().stream()
        .filter(rule -> rule.getKey().matcher(commands).find())
        .map(Map.Entry::getValue)
        .sorted()
        .findFirst();
  }

  /** Whether the output has the shown words in their order, with anything for each "...". */
  boolean shows(String output) {
    return shownOutput
        .map(shown -> pattern(shown).matcher(squeezed(output)).matches())
        .orElse(true);
  }

  /** The arguments of each call of {@code cuvee}, with no variable expanded. */
  List<List<String>> cuveeCalls() {
    String lines = commands.replace("\\\n", " ").replaceAll("(?m)(^| )# .*", "");
    return CUVEE.matcher(lines).results().map(call -> words(call.group(1))).toList();
  }

  private static List<String> words(String line) {
    return WORD.matcher(line)
        .results()
        .map(MatchResult::group)
        .takeWhile(word -> !word.matches("[|&;<>].*|2>.*"))
        .map(word -> word.replaceAll("^['\"]|['\"]?\\)?$", ""))
        .toList();
  }

  private static Pattern pattern(String shown) {
    return Pattern.compile(
        Pattern.compile(" ?\\.\\.\\. ?")
            .splitAsStream(squeezed(shown) + "\n")
            .map(part -> Pattern.quote(part.strip()))
            .collect(joining(".*")));
  }

  private static String squeezed(String text) {
    return text.strip().replaceAll("\\s+", " ");
  }

  @Override
  public String toString() {
    return place;
  }
}
