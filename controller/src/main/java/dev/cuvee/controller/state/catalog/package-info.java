/**
 * What the cluster knows: schemas, tables, segments, lineage, watermarks and tasks. Readers take an
 * immutable {@link dev.cuvee.controller.state.catalog.TableSnapshot}; writers describe their
 * changes in a {@link dev.cuvee.controller.state.catalog.Transaction}. Start at {@link
 * dev.cuvee.controller.state.catalog.Catalog}.
 *
 * <p>A segment is <em>live</em> unless a lineage entry hides it. A hidden segment keeps its record
 * and its file until retention forgets it.
 */
package dev.cuvee.controller.state.catalog;
