/**
 * Shows a table of the catalog as an Iceberg table. Start at {@link
 * dev.cuvee.iceberg.projection.Projection}.
 *
 * <p>Nothing happens at a commit. When a reader loads the table, the commits since the last load
 * are read from the catalog and replayed through Iceberg's own operations, which write manifests to
 * the deep store. The catalog then names the new metadata file, so the next leader goes on from it.
 *
 * <p>A <em>generation</em> is one unbroken line of snapshots. It ends when the line cannot go on,
 * as after an erasure. The next one begins with a snapshot that appends all files.
 */
package dev.cuvee.iceberg.projection;
