/** Calls to a controller's REST API, shared by the client commands. It loads no server class. */
package dev.cuvee.cli.client;
