/**
 * Reaches other people's catalogs and files. Start at {@link dev.cuvee.iceberg.lake.LakeCatalog}.
 */
package dev.cuvee.iceberg.lake;
