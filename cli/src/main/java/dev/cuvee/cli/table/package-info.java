/** The {@code table} commands, and the table that they propose for a file. */
package dev.cuvee.cli.table;
