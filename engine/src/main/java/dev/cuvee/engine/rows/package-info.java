/** Rows packed into words and byte strings, and their order. */
package dev.cuvee.engine.rows;
