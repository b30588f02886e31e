/** The gRPC services for minions and brokers. Each translates a call and delegates. */
package dev.cuvee.controller.api.rpc;
