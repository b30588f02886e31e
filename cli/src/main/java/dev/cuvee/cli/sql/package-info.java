/** The {@code sql} command. */
package dev.cuvee.cli.sql;
