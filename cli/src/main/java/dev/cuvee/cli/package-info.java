/** The entry point of the {@code cuvee} command: its subcommands, and how failures are reported. */
package dev.cuvee.cli;
