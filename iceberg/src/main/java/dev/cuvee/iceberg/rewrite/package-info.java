/**
 * Turns groups of an Iceberg table's files into new ones. It knows no catalog. Start at {@link
 * dev.cuvee.iceberg.rewrite.Rewriter}.
 */
package dev.cuvee.iceberg.rewrite;
