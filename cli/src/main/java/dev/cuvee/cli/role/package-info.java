/** The commands that run servers. They turn flags into settings, and print when all is ready. */
package dev.cuvee.cli.role;
