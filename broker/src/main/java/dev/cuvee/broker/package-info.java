/**
 * Answers SQL in Pinot's response shape. Start at {@link dev.cuvee.broker.Broker}.
 *
 * <p>A query is checked, the files of one snapshot of each of its tables are pinned in a local
 * cache, and DuckDB reads them in a worker process.
 */
package dev.cuvee.broker;
