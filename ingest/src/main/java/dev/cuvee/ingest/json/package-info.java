/** Reads JSON files. */
package dev.cuvee.ingest.json;
