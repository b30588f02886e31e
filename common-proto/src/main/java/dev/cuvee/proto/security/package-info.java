/**
 * Who may talk to a role, and how its connections are protected. Every role reads one {@link
 * dev.cuvee.proto.security.Security} from its settings and applies it to HTTP, gRPC and ZooKeeper.
 */
package dev.cuvee.proto.security;
