package dev.cuvee.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.ZoneOffset.UTC;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;

/**
 * Passes requests to one S3 server on loopback, as its endpoint or as an HTTP proxy. It keeps what
 * was sent, and shifts the time that the server reports.
 */
final class S3Gateway implements AutoCloseable {
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US);

  final Queue<String> requests = new ConcurrentLinkedQueue<>();
  volatile Duration clockShift = Duration.ZERO;

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();

  S3Gateway(int serverPort) throws IOException {
    var unused =
        threads.submit(
            () -> {
              while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(listener.getInetAddress(), serverPort);
                threads.execute(() -> pump(client, server, this::keep));
                threads.execute(() -> pump(server, client, this::shiftDate));
              }
            });
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }

  private String keep(String request) {
    requests.add(request);
    return request;
  }

  private String shiftDate(String answer) {
    String date = HTTP_DATE.format(ZonedDateTime.now(UTC).plus(clockShift));
    return answer.replaceFirst("\r\nDate: [^\r]+", "\r\nDate: " + date);
  }

  private static void pump(Socket from, Socket to, UnaryOperator<String> edit) {
    byte[] buffer = new byte[64 << 10];
    try (from;
        to) {
      for (int read; (read = from.getInputStream().read(buffer)) >= 0; ) {
        String text = new String(buffer, 0, read, ISO_8859_1);
        to.getOutputStream().write(edit.apply(text).getBytes(ISO_8859_1));
      }
    } catch (IOException closed) {
      // Either side may end the connection.
    }
  }
}
