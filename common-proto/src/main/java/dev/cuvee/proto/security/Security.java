package dev.cuvee.proto.security;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Settings;
import dev.cuvee.proto.Address;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The {@code security.} settings. This is not a record, because a record's toString would show
 * secrets.
 */
public final class Security {
  private static final String ANONYMOUS = "security.allowAnonymous";
  static final String HOSTS = "security.allowedHosts";
  static final String SECRET = "security.clusterSecret";
  static final String ZOOKEEPER_PASSWORD = "security.zookeeper.password";
  private static final String CERT = "security.tls.certFile";
  private static final String KEY = "security.tls.keyFile";
  private static final String CA = "security.tls.caFile";

  /** All the keys but those of users. */
  public static final List<String> KEYS =
      List.of(ANONYMOUS, HOSTS, SECRET, ZOOKEEPER_PASSWORD, CERT, KEY, CA);

  /** Ignoring these would leave open a server that its owner believes to be closed. */
  private static final Pattern PINOTS_KEY =
      Pattern.compile("(controller|pinot)\\.(.*\\.)?(access\\.control|tls|protocols\\.https)\\..*");

  private static final Pattern TOKEN = Pattern.compile("\\p{Graph}{16,}");

  /** No credentials and no TLS. */
  public static final Security NONE = from(Map.of());

  private final boolean allowAnonymous;
  private final List<String> allowedHosts;
  private final Users users;
  private final @Nullable String clusterSecret;
  private final @Nullable String zooKeeperPassword;
  private final @Nullable Tls tls;

  private Security(Map<String, String> properties) {
    Settings settings = new Settings(properties);
    allowAnonymous = settings.flag(ANONYMOUS, false);
    allowedHosts = settings.list(HOSTS).stream().map(Ascii::toLowerCase).toList();
    users = new Users(properties);
    clusterSecret = settings.get(SECRET, Security::token).orElse(null);
    zooKeeperPassword = settings.get(ZOOKEEPER_PASSWORD).orElse(null);
    tls = readTls(settings);
  }

  /** Refuses a blank value, which is more likely an unset shell variable than a wish for none. */
  public static Security from(Map<String, String> properties) {
    properties.forEach(
        (key, value) -> {
          if (PINOTS_KEY.matcher(key).matches()) {
            throw new InvalidInputException(
                key + " is not supported; docs/security.md lists the settings to use instead");
          }
          if (key.startsWith("security.") && value.isBlank()) {
            throw new InvalidInputException(key + " has no value");
          }
        });
    return new Security(properties);
  }

  /** Refuses to listen beyond loopback, unless HTTP, gRPC and ZooKeeper all ask for credentials. */
  public void checkListening(String role, String host) {
    List<String> missing = new ArrayList<>();
    if (users.isEmpty()) {
      missing.add("security.user.NAME.password");
    }
    if (clusterSecret == null) {
      missing.add(SECRET);
    }
    if (zooKeeperPassword == null) {
      missing.add(ZOOKEEPER_PASSWORD);
    }
    if (!missing.isEmpty() && !allowAnonymous && !isLoopback(host)) {
      throw new InvalidInputException(
          "the %s would be open to anyone who can reach '%s'; set %s, or else %s=true"
              .formatted(role, host, String.join(" and ", missing), ANONYMOUS));
    }
  }

  /** ZooKeeper lets anyone connect, even with protected znodes, so a password does not suffice. */
  public void checkZooKeeperListening(String host) {
    if (!allowAnonymous && !isLoopback(host)) {
      throw new InvalidInputException(
          "ZooKeeper would let anyone connect who can reach '%s'; on a private network, set %s=true"
              .formatted(host, ANONYMOUS));
    }
  }

  /** Whether HTTP calls need credentials. */
  public boolean hasUsers() {
    return !users.isEmpty();
  }

  /**
   * Whether this is a user's token, or a user's name and password as HTTP's Basic scheme writes
   * them.
   */
  public boolean isCredential(String secret) {
    return users.roleOf("Bearer " + secret).isPresent();
  }

  /** Where a role of this cluster serves HTTP, with no slash at the end. */
  public String url(String host, int port) {
    return (tls == null ? "http://" : "https://") + HostAndPort.fromParts(host, port);
  }

  /** Prepares a request to another role, in the name of the caller who sent this header. */
  public HttpURLConnection call(Address role, String pathAndQuery, @Nullable String authorization)
      throws IOException {
    URI uri = URI.create(url(role.getHost(), role.getHttpPort()) + pathAndQuery);
    HttpURLConnection call = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
    if (tls != null && call instanceof HttpsURLConnection https) {
      https.setSSLSocketFactory(tls.sockets());
    }
    if (authorization != null) {
      call.setRequestProperty("Authorization", authorization);
    }
    return call;
  }

  /** For an HTTP client that calls other roles; empty if they speak no TLS. */
  public Optional<SSLContext> tlsContext() {
    return tls().map(Tls::context);
  }

  Users users() {
    return users;
  }

  List<String> allowedHosts() {
    return allowedHosts;
  }

  Optional<String> clusterSecret() {
    return Optional.ofNullable(clusterSecret);
  }

  Optional<String> zooKeeperPassword() {
    return Optional.ofNullable(zooKeeperPassword);
  }

  Optional<Tls> tls() {
    return Optional.ofNullable(tls);
  }

  /** Returns the value, if it fits in a header and is too long to be guessed. */
  static String token(String value) {
    if (!TOKEN.matcher(value).matches()) {
      throw new InvalidInputException("use at least 16 ASCII characters, and no space");
    }
    return value;
  }

  /** False for a name that does not resolve, since it may resolve to any address later. */
  static boolean isLoopback(@Nullable String host) {
    String name = requireNonNullElse(host, "").strip();
    try {
      return !name.isEmpty()
          && List.of(InetAddress.getAllByName(name)).stream()
              .allMatch(InetAddress::isLoopbackAddress);
    } catch (UnknownHostException e) {
      return false;
    }
  }

  private static @Nullable Tls readTls(Settings settings) {
    Optional<Path> cert = settings.get(CERT, Path::of);
    Optional<Path> key = settings.get(KEY, Path::of);
    Optional<Path> ca = settings.get(CA, Path::of);
    if (cert.isPresent() && key.isPresent()) {
      return Tls.ofRole(cert.get(), key.get(), ca.orElse(null));
    }
    if (cert.isPresent() || key.isPresent() || ca.isPresent()) {
      throw new InvalidInputException("TLS needs both " + CERT + " and " + KEY);
    }
    return null;
  }
}
