/** DuckDB's parse of a statement: checking it, reading it, changing it and printing it again. */
package dev.cuvee.broker.syntax;
