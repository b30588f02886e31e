package dev.cuvee.proto.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.ChannelCredentials;
import io.grpc.ClientInterceptor;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerCredentials;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.stub.MetadataUtils;
import java.security.MessageDigest;

/** TLS and the cluster secret, for both ends of a gRPC connection. */
public record RpcGuard(Security security) implements ServerInterceptor {
  private static final Metadata.Key<String> HEADER =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  public ServerCredentials serverTransport() {
    return security
        .tls()
        .map(tls -> TlsServerCredentials.newBuilder().keyManager(tls.keys()).build())
        .orElseGet(InsecureServerCredentials::create);
  }

  public ChannelCredentials clientTransport() {
    return security
        .tls()
        .map(tls -> TlsChannelCredentials.newBuilder().trustManager(tls.trust()).build())
        .orElseGet(InsecureChannelCredentials::create);
  }

  /** Adds the secret to each call. */
  public ClientInterceptor sender() {
    Metadata headers = new Metadata();
    security.clusterSecret().ifPresent(secret -> headers.put(HEADER, "Bearer " + secret));
    return MetadataUtils.newAttachHeadersInterceptor(headers);
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    if (security.clusterSecret().map(secret -> carries(headers, secret)).orElse(true)) {
      return next.startCall(call, headers);
    }
    call.close(
        Status.UNAUTHENTICATED.withDescription(Security.SECRET + " is not the controller's"),
        new Metadata());
    return new ServerCall.Listener<>() {};
  }

  private static boolean carries(Metadata headers, String secret) {
    String given = headers.get(HEADER);
    return given != null
        && MessageDigest.isEqual(given.getBytes(UTF_8), ("Bearer " + secret).getBytes(UTF_8));
  }
}
