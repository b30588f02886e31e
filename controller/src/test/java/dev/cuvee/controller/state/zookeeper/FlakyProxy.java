package dev.cuvee.controller.state.zookeeper;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** Relays loopback connections to a test's server, and cuts one around a chosen request. */
public final class FlakyProxy implements AutoCloseable {
  enum Loss {
    REQUEST,
    REPLY
  }

  private record Fault(String textInRequest, Loss loss) {}

  private final ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicReference<Fault> pending = new AtomicReference<>();
  private volatile boolean silent;

  public FlakyProxy(int serverPort) throws IOException {
    threads.execute(() -> accept(serverPort));
  }

  /** Drops all bytes from now on and closes nothing, as a broken network does. */
  public void cutSilently() {
    silent = true;
  }

  public String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  void loseOnce(Loss loss, String textInRequest) {
    pending.set(new Fault(textInRequest, loss));
  }

  boolean hasStruck() {
    return pending.get() == null;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }

  private void accept(int serverPort) {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
        AtomicBoolean losesReply = new AtomicBoolean();
        threads.execute(() -> relay(client, server, request -> passes(request, losesReply)));
        threads.execute(() -> relay(server, client, reply -> !losesReply.get()));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private boolean passes(String request, AtomicBoolean losesReply) {
    Fault fault = pending.get();
    if (fault == null || !request.contains(fault.textInRequest())) {
      return true;
    }
    pending.set(null);
    losesReply.set(true);
    return fault.loss() == Loss.REPLY;
  }

  private void relay(Socket from, Socket to, Predicate<String> passes) {
    try (from;
        to) {
      byte[] buffer = new byte[64 << 10];
      int count;
      while ((count = from.getInputStream().read(buffer)) >= 0
          && passes.test(new String(buffer, 0, count, ISO_8859_1))) {
        if (!silent) {
          to.getOutputStream().write(buffer, 0, count);
        }
      }
    } catch (IOException cut) {
      // The other direction has closed both sockets.
    }
  }
}
