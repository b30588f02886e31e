package dev.cuvee.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cuvee.format.InvalidInputException;
import java.net.HttpURLConnection;
import java.util.Base64;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** A client's credentials, and the certificates that it trusts. */
public final class Login {
  static final Login ANONYMOUS = new Login(null, null);

  private final @Nullable String authorization;
  private final @Nullable SSLSocketFactory sockets;

  Login(@Nullable String authorization, @Nullable SSLSocketFactory sockets) {
    this.authorization = authorization;
    this.sockets = sockets;
  }

  /**
   * A user's name and password, for a controller without TLS or with a certificate that Java
   * trusts.
   */
  public static Login ofUser(String user, String password) {
    return new Login(basic(user, password), null);
  }

  static String basic(String user, String password) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  /** Takes a bare token, or a whole header value as Pinot's {@code authToken} is. */
  static String bearer(String token) {
    String text = token.strip();
    if (!text.matches("\\p{Print}+")) {
      // The JDK's own error would print the token.
      throw new InvalidInputException("the auth token must be one line of ASCII");
    }
    return text.contains(" ") ? text : "Bearer " + text;
  }

  void applyTo(HttpURLConnection connection) {
    if (authorization != null) {
      connection.setRequestProperty("Authorization", authorization);
    }
    if (sockets != null && connection instanceof HttpsURLConnection https) {
      https.setSSLSocketFactory(sockets);
    }
  }

  /** What to say after a 401. */
  String whyRefused() {
    return authorization == null
        ? "asks for credentials; give --user and --password, or --auth-token"
        : "does not accept these credentials";
  }
}
