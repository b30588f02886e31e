/**
 * Every REST route, the gRPC services and the console. They translate calls, and leave the rules to
 * the groups below. Start at {@link dev.cuvee.controller.api.rest.RestServer} for HTTP, and {@link
 * dev.cuvee.controller.api.rpc.RpcServer} for gRPC.
 */
package dev.cuvee.controller.api;
