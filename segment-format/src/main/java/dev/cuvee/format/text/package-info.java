/** Reads values from text: a file's cells, a schema's default values, and settings. */
package dev.cuvee.format.text;
