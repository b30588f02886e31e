/** Checks one SELECT and runs it over Parquet files in a locked-down DuckDB. */
package dev.cuvee.broker.sql;
