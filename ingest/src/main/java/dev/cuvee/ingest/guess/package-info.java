/**
 * Proposes a schema and a table config for some files. Start at {@link
 * dev.cuvee.ingest.guess.TableProposal}: a {@code Sampler} reads the files, and a {@code
 * ColumnGuess} picks each column's field. Refusals name the flags of {@code cuvee table create}.
 */
package dev.cuvee.ingest.guess;
