/** Gets a table's current snapshot, and keeps its files at hand while a query reads them. */
package dev.cuvee.broker.snapshot;
