/**
 * What the cluster knows: schemas, tables, segments, lineage, watermarks and tasks. Start at {@link
 * dev.cuvee.controller.state.catalog.Catalog}.
 *
 * <p>Readers take an immutable {@code CatalogState}, which has a {@code TableSnapshot} for each
 * table. Writers collect their changes in a {@code Transaction}. {@code StoredRecords} is the
 * stored form of both.
 *
 * <ul>
 *   <li>A <em>swap</em> is any change to a table's live segments. One that removes segments leaves
 *       a <em>lineage entry</em>, which <em>hides</em> them. A segment is <em>live</em> unless it
 *       is hidden.
 *   <li>A <em>replacement</em> is a swap that puts the same rows, or what a task makes of them, in
 *       new files. Only replacements can be undone. The other swaps load, delete or expire rows.
 *   <li>A hidden segment keeps its record and its file until retention <em>retires</em> it. What an
 *       undo needs after that is in the table's {@code History}.
 *   <li>A <em>loaded file</em> is an input file whose rows the table holds. Its record keeps a
 *       rerun from loading it twice.
 * </ul>
 */
package dev.cuvee.controller.state.catalog;
