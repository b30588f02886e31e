/** Reads Avro container files. */
package dev.cuvee.ingest.avro;
