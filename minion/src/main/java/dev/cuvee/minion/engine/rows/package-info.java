/** Rows packed into words and byte strings, and their order. */
package dev.cuvee.minion.engine.rows;
