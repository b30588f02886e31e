/** The files that a command is given, and the flags that say how to read them. */
package dev.cuvee.cli.input;
