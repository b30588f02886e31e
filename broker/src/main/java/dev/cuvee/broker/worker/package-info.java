/**
 * Runs DuckDB in child processes. DuckDB's own limits do not reach inside a function call, so that
 * {@code repeat} or {@code range} can take any time and memory. A process can always be stopped.
 */
package dev.cuvee.broker.worker;
