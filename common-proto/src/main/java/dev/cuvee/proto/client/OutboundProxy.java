package dev.cuvee.proto.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import software.amazon.awssdk.utils.ProxyConfigProvider;

/**
 * Sends presigned requests the way that the AWS SDK sends its own. The SDK takes {@code
 * http.proxyHost} or else {@code HTTP_PROXY} for both schemes, and leaves the rest to the JVM.
 */
final class OutboundProxy extends ProxySelector {
  private final ProxyConfigProvider settings =
      requireNonNull(ProxyConfigProvider.fromSystemEnvironmentSettings(true, true, "http"));

  @Override
  public List<Proxy> select(URI target) {
    if (!covers(target)) {
      return ProxySelector.getDefault().select(target);
    }
    return List.of(
        new Proxy(
            Proxy.Type.HTTP, InetSocketAddress.createUnresolved(settings.host(), settings.port())));
  }

  /** The value of {@code Proxy-Authorization}, if the request needs one. */
  Optional<String> authorization(URI target) {
    return settings
        .userName()
        .filter(user -> covers(target))
        .flatMap(user -> settings.password().map(password -> user + ":" + password))
        .map(login -> "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
  }

  @Override
  public void connectFailed(URI target, SocketAddress proxy, IOException failure) {
    // There is no other proxy to try, and the request itself reports the failure.
  }

  private boolean covers(URI target) {
    String host = target.getHost().toLowerCase(Locale.ROOT);
    return settings.host() != null && settings.nonProxyHosts().stream().noneMatch(host::matches);
  }
}
