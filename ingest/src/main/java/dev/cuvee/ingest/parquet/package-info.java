/**
 * Reads other people's Parquet. parquet-java decodes the schema, the values and the nesting. The
 * pages are fetched here, one at a time: its own file reader needs Hadoop, and holds a whole row
 * group in memory.
 */
package dev.cuvee.ingest.parquet;
