package dev.cuvee.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static picocli.CommandLine.Model.UsageMessageSpec.SECTION_KEY_COMMAND_LIST;

import dev.cuvee.cli.output.EscapingWriter;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code cuvee} command. {@link Commands} lists its subcommands. */
@Command(
    name = "cuvee",
    customSynopsis = "cuvee COMMAND [OPTIONS]",
    description = {
      "Merges and rolls up the small segments of time-series tables.",
      "%nSee it work, in a throw-away cluster:",
      "  cuvee demo",
      "%nCompact a file of your own, with the first command in a terminal of its own:",
      "  cuvee start",
      "  cuvee table create sales --from sales.csv",
      "  cuvee ingest sales sales.csv",
      "  cuvee schedule sales --wait%n"
    },
    commandListHeading = "",
    footer = {
      "%n'cuvee COMMAND --help' shows a command's options and examples.",
      "Exit codes: 0 done, 1 the work failed, 2 bad input, 3 the controller did not answer."
    },
    versionProvider = Cuvee.Version.class)
public final class Cuvee {
  private static final int HELP_WIDTH = 100;
  private static final int OPTION_COLUMN_WIDTH = 34;

  @Option(
      names = {"-h", "--help", "-help"},
      order = 2,
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private Cuvee() {}

  public static void main(String[] args) {
    int code =
        run(
            new OutputStreamWriter(System.out, UTF_8),
            new OutputStreamWriter(System.err, UTF_8),
            args);
    // A pipe's reader may stop when it likes, but a file that was cut short is a failure.
    if (System.out.checkError() && Files.isRegularFile(Path.of("/dev/stdout"))) {
      System.err.println("cuvee: could not write all of the output; is the disk full?");
      code = FailureReport.FAILED;
    }
    System.exit(code);
  }

  /** Runs one command, and returns its exit code. */
  public static int run(Writer out, Writer err, String... args) {
    // Building the model of every subcommand would take longer than most of them do.
    List<Class<?>> needed =
        Stream.of(args)
            .findFirst()
            .flatMap(Commands::named)
            .map(List::<Class<?>>of)
            .orElseGet(Commands::all);
    CommandLine cuvee =
        commandLine(needed)
            .setOut(new PrintWriter(new EscapingWriter(out), true))
            .setErr(new PrintWriter(new EscapingWriter(err), true));
    try {
      return cuvee.execute(args);
    } catch (Error failure) {
      return FailureReport.report(failure, cuvee);
    } finally {
      cuvee.getOut().flush();
    }
  }

  /** The model of the whole command. */
  public static CommandLine commandLine() {
    return commandLine(Commands.all());
  }

  private static CommandLine commandLine(List<Class<?>> subcommands) {
    CommandLine cuvee = new CommandLine(new Cuvee());
    subcommands.forEach(cuvee::addSubcommand);
    cuvee.getSubcommands().values().forEach(Cuvee::configureHelp);
    cuvee.getHelpSectionMap().put(SECTION_KEY_COMMAND_LIST, Commands::describe);
    return cuvee
        .setSubcommandsCaseInsensitive(true)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setPosixClusteredShortOptionsAllowed(false)
        .setExpandAtFiles(false)
        .setUsageHelpWidth(HELP_WIDTH)
        .setUsageHelpLongOptionsMaxWidth(OPTION_COLUMN_WIDTH)
        .setColorScheme(Help.defaultColorScheme(Help.Ansi.OFF))
        .setParameterExceptionHandler(FailureReport::reportUsage)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> FailureReport.report(failure, command));
  }

  /**
   * Keeps the options in their declared order, and out of the synopsis unless some are required.
   */
  private static void configureHelp(CommandLine command) {
    CommandSpec spec = command.getCommandSpec();
    spec.usageMessage()
        .sortOptions(false)
        .abbreviateSynopsis(spec.options().stream().noneMatch(OptionSpec::required));
    command.getSubcommands().values().forEach(Cuvee::configureHelp);
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"cuvee " + Cuvee.class.getPackage().getImplementationVersion()};
    }
  }
}
