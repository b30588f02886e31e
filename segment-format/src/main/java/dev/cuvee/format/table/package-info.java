/**
 * Reads and checks what a user declares about a table, in Pinot's JSON: its schema ({@link
 * dev.cuvee.format.table.SchemaJson}) and its config ({@link dev.cuvee.format.table.TableConfig}).
 */
package dev.cuvee.format.table;
