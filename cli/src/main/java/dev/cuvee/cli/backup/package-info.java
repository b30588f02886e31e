/** The commands that save the catalog and rebuild it. */
package dev.cuvee.cli.backup;
