/** The command that shows a table's segments and what they were made from. */
package dev.cuvee.cli.segment;
