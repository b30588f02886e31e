/**
 * Every REST route, the gRPC services and the console. They translate calls, and leave the rules to
 * the groups below. Start at {@link dev.cuvee.controller.api.rest.RestServer} for HTTP, and {@link
 * dev.cuvee.controller.api.rpc.RpcServer} for gRPC.
 *
 * <p>The routes are in {@code tables}, {@code segments}, {@code loads}, {@code tasks}, {@code
 * compaction}, {@code repair}, {@code query}, {@code cluster} and {@code console}.
 */
package dev.cuvee.controller.api;
