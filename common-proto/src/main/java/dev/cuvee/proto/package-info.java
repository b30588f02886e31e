/** The stored records and the gRPC contract, generated from the {@code .proto} files. */
package dev.cuvee.proto;
