package dev.cuvee.cli;

import dev.cuvee.cli.backup.AdoptCommand;
import dev.cuvee.cli.backup.BackupCommand;
import dev.cuvee.cli.backup.RestoreCommand;
import dev.cuvee.cli.demo.DemoCommand;
import dev.cuvee.cli.iceberg.IcebergCommand;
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
import dev.cuvee.cli.table.AddTableCommand;
import dev.cuvee.cli.table.TableCommand;
import dev.cuvee.cli.task.CompactCommand;
import dev.cuvee.cli.task.PreviewCommand;
import dev.cuvee.cli.task.PurgeCommand;
import dev.cuvee.cli.task.ScheduleCommand;
import dev.cuvee.cli.task.TasksCommand;
import dev.cuvee.cli.undo.ResumeCommand;
import dev.cuvee.cli.undo.UndoCommand;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;

/** The subcommands, in the groups and the order of the help. */
final class Commands {
  private record Group(String heading, List<Class<?>> commands) {
    Group(String heading, Class<?>... commands) {
      this(heading, List.of(commands));
    }
  }

  private static final List<Group> GROUPS =
      List.of(
          new Group(
              "Load and query",
              TableCommand.class,
              IngestCommand.class,
              SegmentsCommand.class,
              SqlCommand.class),
          new Group(
              "Merge and rewrite",
              PreviewCommand.class,
              ScheduleCommand.class,
              CompactCommand.class,
              PurgeCommand.class,
              TasksCommand.class,
              MergeCommand.class,
              IcebergCommand.class),
          new Group(
              "Check and recover",
              UndoCommand.class,
              ResumeCommand.class,
              VerifyCommand.class,
              QuarantineCommand.class,
              BackupCommand.class,
              RestoreCommand.class,
              AdoptCommand.class),
          new Group(
              "Run servers",
              DemoCommand.class,
              StartCommand.class,
              ZooKeeperCommand.class,
              ControllerCommand.class,
              MinionCommand.class,
              BrokerCommand.class),
          new Group("Pinot's commands", AddTableCommand.class, LaunchDataIngestionJob.class),
          new Group("Shell", CompletionCommand.class));

  private Commands() {}

  static List<Class<?>> all() {
    return GROUPS.stream().flatMap(group -> group.commands().stream()).toList();
  }

  static Optional<Class<?>> named(String word) {
    return all().stream().filter(command -> nameOf(command).equalsIgnoreCase(word)).findFirst();
  }

  private static String nameOf(Class<?> command) {
    return command.getAnnotation(Command.class).name();
  }

  /** The list of commands in the top-level help. */
  static String describe(Help help) {
    StringBuilder text = new StringBuilder();
    for (Group group : GROUPS) {
      Map<String, String> rows = new LinkedHashMap<>();
      for (Class<?> command : group.commands()) {
        rows.put(
            "%-10s".formatted(nameOf(command)),
            command.getAnnotation(Command.class).description()[0]);
      }
      text.append("%n%s:%n".formatted(group.heading())).append(help.createTextTable(rows));
    }
    return text.toString();
  }
}
