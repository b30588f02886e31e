/**
 * Starts and stops servers in this process: one role, or a whole cluster. Start at {@link
 * dev.cuvee.cli.server.Servers}.
 */
package dev.cuvee.cli.server;
