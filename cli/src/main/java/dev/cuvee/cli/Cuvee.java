package dev.cuvee.cli;

import dev.cuvee.cli.admin.AddTableCommand;
import dev.cuvee.cli.backup.BackupCommand;
import dev.cuvee.cli.backup.RestoreCommand;
import dev.cuvee.cli.demo.DemoCommand;
import dev.cuvee.cli.job.IngestCommand;
import dev.cuvee.cli.job.LaunchDataIngestionJob;
import dev.cuvee.cli.merge.MergeCommand;
import dev.cuvee.cli.quarantine.QuarantineCommand;
import dev.cuvee.cli.quarantine.VerifyCommand;
import dev.cuvee.cli.role.BrokerCommand;
import dev.cuvee.cli.role.ControllerCommand;
import dev.cuvee.cli.role.MinionCommand;
import dev.cuvee.cli.role.StartCommand;
import dev.cuvee.cli.role.ZooKeeperCommand;
import dev.cuvee.cli.segment.SegmentsCommand;
import dev.cuvee.cli.sql.SqlCommand;
import dev.cuvee.cli.table.TableCommand;
import dev.cuvee.cli.task.CompactCommand;
import dev.cuvee.cli.task.PreviewCommand;
import dev.cuvee.cli.task.PurgeCommand;
import dev.cuvee.cli.task.ScheduleCommand;
import dev.cuvee.cli.undo.ResumeCommand;
import dev.cuvee.cli.undo.UndoCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/**
 * The {@code cuvee} command. Every subcommand class is loaded on every run, so each holds only its
 * options and leaves the work, and any logger, to other classes.
 */
@Command(
    name = "cuvee",
    description = "Merges and rolls up the small segments of time-series tables.",
    versionProvider = Cuvee.Version.class,
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      DemoCommand.class,
      StartCommand.class,
      TableCommand.class,
      IngestCommand.class,
      PreviewCommand.class,
      ScheduleCommand.class,
      CompactCommand.class,
      PurgeCommand.class,
      SegmentsCommand.class,
      UndoCommand.class,
      ResumeCommand.class,
      SqlCommand.class,
      MergeCommand.class,
      VerifyCommand.class,
      QuarantineCommand.class,
      BackupCommand.class,
      RestoreCommand.class,
      ZooKeeperCommand.class,
      ControllerCommand.class,
      MinionCommand.class,
      BrokerCommand.class,
      AddTableCommand.class,
      LaunchDataIngestionJob.class,
    })
public final class Cuvee {
  @Option(
      names = {"-h", "--help", "-help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private Cuvee() {}

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  /** The whole command, ready to execute. */
  public static CommandLine commandLine() {
    return new CommandLine(new Cuvee())
        .setSubcommandsCaseInsensitive(true)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setPosixClusteredShortOptionsAllowed(false)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(Failures::reportUsage)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> Failures.report(failure, command));
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"cuvee " + Cuvee.class.getPackage().getImplementationVersion()};
    }
  }
}
