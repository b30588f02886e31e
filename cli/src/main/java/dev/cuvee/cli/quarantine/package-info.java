/** The commands that find damaged segments, and retry or drop them. */
package dev.cuvee.cli.quarantine;
