/** Compares outputs with the answers of DuckDB. */
package dev.cuvee.benchmarks.check;
