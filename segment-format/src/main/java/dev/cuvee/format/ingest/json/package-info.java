/** Reads JSON files. */
package dev.cuvee.format.ingest.json;
