package dev.cuvee.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Throwables;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Spelling;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Calls a controller's REST API. A call returns the JSON of a 2xx answer, or throws {@link
 * ControllerException} with the controller's own message. Paths are sent as given: pass names
 * through {@link #encode}.
 */
public final class ControllerClient {
  private static final int CONNECT_TIMEOUT_MS = 10_000;
  private static final int ANSWER_TIMEOUT_MS = 3_600_000;
  private static final int CHUNK_BYTES = 1 << 16;
  private static final String TABLE_LIST = "/tableConfigs";

  /** The message for an unknown table, from a controller or a broker. */
  private static final Pattern NO_SUCH_TABLE =
      Pattern.compile("(?:Table '|there is no table )([\\w-]+?)(?:_OFFLINE)?(?:' not found\\.)?$");

  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private record Content(String type, IOConsumer<OutputStream> body) {}

  private final String baseUrl;
  private final Login login;

  public ControllerClient(String url) {
    this(url, Login.ANONYMOUS);
  }

  /** Takes a URL, or just {@code host:port}. */
  public ControllerClient(String url, Login login) {
    if (url.contains("@")) {
      throw new InvalidInputException(
          "a controller's URL cannot hold credentials; give --user and --password");
    }
    this.login = login;
    baseUrl = (url.contains("://") ? url : "http://" + url).replaceAll("/+$", "");
    if (!isHttpUrl(baseUrl)) {
      throw new InvalidInputException(
          "'" + url + "' is not a controller's URL; use one such as http://localhost:9000");
    }
  }

  /** Makes a name safe as one part of a path or as a query value. */
  public static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** With no slash at the end. */
  public String url() {
    return baseUrl;
  }

  public JsonNode get(String path) throws IOException {
    return call("GET", path, null, null);
  }

  public JsonNode post(String path) throws IOException {
    return send("POST", path, "application/json", out -> {});
  }

  public JsonNode post(String path, JsonNode body) throws IOException {
    return send("POST", path, "application/json", out -> out.write(JSON.writeValueAsBytes(body)));
  }

  public JsonNode put(String path, JsonNode body) throws IOException {
    return send("PUT", path, "application/json", out -> out.write(JSON.writeValueAsBytes(body)));
  }

  public JsonNode delete(String path) throws IOException {
    return call("DELETE", path, null, null);
  }

  /** The body is streamed, so its size does not matter. */
  public JsonNode send(
      String method, String path, String contentType, IOConsumer<OutputStream> body)
      throws IOException {
    return call(method, path, new Content(contentType, body), null);
  }

  /** Copies an answer that is not JSON. */
  public void download(String method, String path, OutputStream target) throws IOException {
    call(method, path, null, target);
  }

  // HttpURLConnection, because java.net.http takes longer to load than a whole command may take.
  private JsonNode call(
      String method, String path, @Nullable Content content, @Nullable OutputStream download)
      throws IOException {
    var connection = (HttpURLConnection) URI.create(baseUrl + path).toURL().openConnection();
    connection.setRequestMethod(method);
    connection.setConnectTimeout(CONNECT_TIMEOUT_MS);
    connection.setReadTimeout(ANSWER_TIMEOUT_MS);
    connection.setRequestProperty("Accept", "application/json");
    login.applyTo(connection);
    try {
      if (content != null) {
        connection.setRequestProperty("Content-Type", content.type());
        connection.setDoOutput(true);
        connection.setChunkedStreamingMode(CHUNK_BYTES);
        // Closed only on success: closing would pass off half a body as a whole one.
        OutputStream out = connection.getOutputStream();
        content.body().accept(out);
        out.close();
      }
      if (download == null || connection.getResponseCode() != HttpURLConnection.HTTP_OK) {
        return answer(connection);
      }
      try (InputStream in = connection.getInputStream()) {
        in.transferTo(download);
      }
      return JSON.missingNode();
    } catch (SSLException e) {
      throw new ControllerException(
          "no TLS connection to %s (does --ca-file name its authority?): %s"
              .formatted(baseUrl, Throwables.getRootCause(e).getMessage()),
          e);
    } catch (SocketException | SocketTimeoutException | UnknownHostException e) {
      String cause = e instanceof UnknownHostException ? "unknown host" : e.getMessage();
      throw new ControllerException("cannot reach the controller at " + baseUrl + ": " + cause, e);
    }
  }

  private JsonNode answer(HttpURLConnection connection) throws IOException {
    int status = connection.getResponseCode();
    if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
      throw new ControllerException(status, baseUrl + " " + login.whyRefused());
    }
    try (InputStream in =
        status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
      JsonNode json = in == null ? JSON.missingNode() : JSON.readTree(in);
      if (status / 100 != 2) {
        String error = json.path("error").asText(baseUrl + " answered HTTP " + status);
        boolean isOfTheList = connection.getURL().getPath().endsWith(TABLE_LIST);
        throw new ControllerException(status, isOfTheList ? error : withTableHint(error));
      }
      return json;
    } catch (JsonProcessingException e) {
      throw new ControllerException(
          status, baseUrl + " answered HTTP " + status + " without JSON; is it a controller?");
    }
  }

  /** If an error says that a table is unknown, adds the name that may have been meant. */
  public String withTableHint(String error) {
    Matcher unknown = NO_SUCH_TABLE.matcher(error);
    if (!unknown.find()) {
      return error;
    }
    try {
      List<String> tables = get(TABLE_LIST).valueStream().map(JsonNode::asText).toList();
      return Spelling.closest(unknown.group(1), tables)
          .map(table -> error + " (did you mean " + table + "?)")
          .orElse(error + " (see 'cuvee table list')");
    } catch (IOException e) {
      return error;
    }
  }

  private static boolean isHttpUrl(String url) {
    try {
      URI uri = new URI(url);
      return uri.getScheme() != null
          && uri.getScheme().matches("(?i)https?")
          && uri.getRawAuthority() != null;
    } catch (URISyntaxException e) {
      return false;
    }
  }
}
