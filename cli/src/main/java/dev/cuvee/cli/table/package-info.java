/** The {@code table} commands, the table that they propose for a file, and {@code AddTable}. */
package dev.cuvee.cli.table;
