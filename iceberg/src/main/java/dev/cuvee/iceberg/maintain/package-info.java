/**
 * Plans an Iceberg table's rewrites, and commits them in its catalog. It knows no cluster. Start at
 * {@link dev.cuvee.iceberg.maintain.OneRun}.
 */
package dev.cuvee.iceberg.maintain;
