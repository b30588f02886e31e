package dev.cuvee.controller.state.deepstore;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Stands before an S3 server, as its endpoint or as an HTTP proxy. It counts the bytes that pass,
 * spoils presigned requests, and shifts the time that the server reports.
 */
public final class S3Relay implements AutoCloseable {
  public enum Fault {
    EXPIRED,
    SLOW_DOWN,
    /** The connection ends before the whole answer has passed. */
    CUT
  }

  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US);

  /** The beginning of each request. */
  final Queue<String> requests = new ConcurrentLinkedQueue<>();

  volatile Duration clockShift = Duration.ZERO;

  public final Queue<Fault> nextGets = new ConcurrentLinkedQueue<>();
  public final Queue<Fault> nextPuts = new ConcurrentLinkedQueue<>();
  public final AtomicLong presignedBytes = new AtomicLong();

  /** Those of the SDK's connections, which only the controller has. */
  public final AtomicLong controllerBytes = new AtomicLong();

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();

  public S3Relay(int serverPort) throws IOException {
    var unused =
        threads.submit(
            () -> {
              while (true) {
                Socket client = listener.accept();
                new Connection(client, new Socket(listener.getInetAddress(), serverPort)).start();
              }
            });
  }

  public int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }

  private final class Connection {
    private final Socket client;
    private final Socket server;
    private volatile AtomicLong counter = controllerBytes;
    private volatile boolean cutting;

    Connection(Socket client, Socket server) throws IOException {
      this.client = client;
      this.server = server;
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
    }

    void start() {
      threads.execute(() -> pump(client, server));
      threads.execute(() -> pump(server, client));
    }

    private void pump(Socket from, Socket to) {
      byte[] buffer = new byte[64 << 10];
      try (from;
          to) {
        for (int read; (read = from.getInputStream().read(buffer)) >= 0; ) {
          String start = new String(buffer, 0, Math.min(read, 2048), ISO_8859_1);
          if (from == client && start.contains(" HTTP/1.1\r\n")) {
            requests.add(start);
          }
          if (from == client && refuses(start)) {
            return;
          }
          if (from == server && start.startsWith("HTTP/1.1 ")) {
            shiftDate(start, buffer);
          }
          if (from == server && cutting) {
            to.getOutputStream().write(buffer, 0, read / 2);
            return;
          }
          counter.addAndGet(read);
          to.getOutputStream().write(buffer, 0, read);
        }
      } catch (IOException closed) {
        // Either side may end the connection.
      }
    }

    /** A date always has the same length, so it is changed in place. */
    private void shiftDate(String answer, byte[] buffer) {
      String date = HTTP_DATE.format(ZonedDateTime.now(ZoneOffset.UTC).plus(clockShift));
      byte[] shifted =
          answer.replaceFirst("\r\nDate: .{29}", "\r\nDate: " + date).getBytes(ISO_8859_1);
      System.arraycopy(shifted, 0, buffer, 0, shifted.length);
    }

    private boolean refuses(String request) throws IOException {
      if (!request.contains("X-Amz-Signature=")) {
        return false;
      }
      counter = presignedBytes;
      Fault fault = (request.startsWith("GET") ? nextGets : nextPuts).poll();
      cutting = fault == Fault.CUT;
      if (fault == null || cutting) {
        return false;
      }
      String status = fault == Fault.EXPIRED ? "403 Forbidden" : "503 Slow Down";
      String answer = "HTTP/1.1 " + status + "\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
      client.getOutputStream().write(answer.getBytes(ISO_8859_1));
      return true;
    }
  }
}
