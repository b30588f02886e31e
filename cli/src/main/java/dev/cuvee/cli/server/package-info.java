/** Starts and stops servers in this process: one role, or a whole cluster. */
package dev.cuvee.cli.server;
