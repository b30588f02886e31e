package dev.cuvee.cli.iceberg;

import picocli.CommandLine.Command;

/** {@code cuvee iceberg}. */
@Command(
    name = "iceberg",
    description = "Compact and roll up the tables of an Iceberg REST catalog, in place.",
    footer = {
      "%nExamples:",
      "  cuvee iceberg compact --uri http://localhost:8181 --table db.events",
      "  cuvee iceberg attach events --uri http://localhost:8181 --table db.events"
    },
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {CompactTableCommand.class, AttachCommand.class})
public final class IcebergCommand {}
