/** Reads a field's values from text: a file's cells, and a schema's default values. */
package dev.cuvee.format.text;
