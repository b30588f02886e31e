/** The {@code merge} command: files in, segments out, with no cluster. */
package dev.cuvee.cli.merge;
