package dev.cuvee.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** What a user is told: help, completion and suggestions. */
class HelpTest {
  private static final Pattern WORD = Pattern.compile("'([^']*)'|\"([^\"]*)\"|(\\S+)");
  private static final CommandLine CUVEE = Cuvee.commandLine();

  private final Shell cuvee = new Shell();

  static Stream<String> commands() {
    return withSubcommands(CUVEE).map(command -> command.getCommandSpec().qualifiedName());
  }

  private static Stream<CommandLine> withSubcommands(CommandLine command) {
    return Stream.concat(
        Stream.of(command),
        command.getSubcommands().values().stream().distinct().flatMap(HelpTest::withSubcommands));
  }

  @ParameterizedTest
  @MethodSource("commands")
  void everyCommandHasExamplesThatParse(String command) {
    List<String> examples =
        cuvee
            .ok((Object[]) arguments(command + " --help"))
            .lines()
            .filter(line -> line.startsWith("  cuvee "))
            .flatMap(line -> Stream.of(line.replaceFirst(" > .*", "").strip().split(" && ")))
            .toList();

    assertThat(examples).anyMatch(example -> example.startsWith(command));
    for (String example : examples) {
      assertThat(CUVEE.parseArgs(arguments(example)).hasSubcommand()).as(example).isTrue();
    }
  }

  @Test
  void theHelpAndTheManualListEveryCommand() throws IOException {
    String help = cuvee.ok("--help");
    String manual = Files.readString(Path.of("../docs/commands.md"));

    assertThat(help).containsSubsequence("cuvee demo", "Load and query:", "Run servers:");
    for (CommandLine command : CUVEE.getSubcommands().values()) {
      assertThat(help).contains("\n  " + command.getCommandName() + " ");
      assertThat(manual).contains("`" + command.getCommandName());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          taks                | unknown command 'taks' (did you mean tasks?)
          comp                | unknown command 'comp' (did you mean compact?)
          table lsit          | unknown command 'lsit' (did you mean list?)
          schedule t --wiat   | unknown option '--wiat' (did you mean --wait?)
          frobnicate          | unknown command 'frobnicate' (see 'cuvee --help')
          verify one two      | unexpected argument 'two' (see 'cuvee verify --help')
          """)
  void aSlipGetsOneLineWithWhatWasMeant(String typed, String message) {
    assertThat(cuvee.refused((Object[]) typed.split(" "))).isEqualTo("cuvee: " + message + "\n");
  }

  @Test
  void bashCompletesCommandsAndOptions(@TempDir Path folder) throws Exception {
    Files.writeString(folder.resolve("script"), cuvee.ok("completion"));
    String session =
        """
        source ./script
        compopt() { :; } # Bash allows it only under a real Tab.
        tab() {
          COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
          COMP_POINT=${#COMP_LINE}
          "$(complete -p cuvee | sed 's/.*-F \\([^ ]*\\).*/\\1/')"
          echo "${COMPREPLY[*]}"
        }
        tab cuvee qua
        tab cuvee table cr
        tab cuvee tasks --ca
        """;
    Process bash =
        new ProcessBuilder("bash", "-c", session)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(bash.getInputStream().readAllBytes(), StandardCharsets.UTF_8).lines())
        .containsExactly("quarantine", "create", "--cancel --ca-file");
  }

  /** The words after {@code cuvee}, as a shell would part them. */
  private static String[] arguments(String line) {
    return WORD.matcher(line)
        .results()
        .skip(1)
        .map(word -> word.group().replaceAll("^['\"]|['\"]$", ""))
        .toArray(String[]::new);
  }
}
