/** The {@code table} commands, and Pinot's {@code AddTable}. */
package dev.cuvee.cli.table;
