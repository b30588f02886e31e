/** Reads Avro container files. */
package dev.cuvee.format.ingest.avro;
