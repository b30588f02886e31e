/**
 * Reaches the leading controller and moves segment bytes to and from it. Start at {@link
 * dev.cuvee.proto.client.ControllerLink}.
 */
package dev.cuvee.proto.client;
