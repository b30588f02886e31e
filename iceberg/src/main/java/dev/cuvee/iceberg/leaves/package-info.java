/**
 * An Iceberg table's rows as the engine's vectors, one for each primitive field. Start at {@link
 * dev.cuvee.iceberg.leaves.FileRows}.
 */
package dev.cuvee.iceberg.leaves;
