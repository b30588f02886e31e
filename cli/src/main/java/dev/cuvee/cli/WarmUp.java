package dev.cuvee.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.cuvee.cli.input.Scratch;
import dev.cuvee.format.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Loads the classes that short commands need, by running some against a stand-in for a controller.
 * {@code bin/cuvee} has the JVM list those classes, and makes its class archive from the list.
 */
final class WarmUp {
  private WarmUp() {}

  public static void main(String[] args) throws IOException {
    run("--help");
    callAController();
    try (Scratch scratch = new Scratch(Path.of(System.getProperty("java.io.tmpdir")))) {
      mergeAFile(scratch.folder());
    }
  }

  private static void callAController() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    HttpServer controller = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
    controller.createContext(
        "/",
        call -> {
          call.getRequestBody().transferTo(OutputStream.nullOutputStream());
          call.sendResponseHeaders(200, 0);
          call.getResponseBody().write("{\"a\": [1, 2.5, \"b\", true, null]}".getBytes(UTF_8));
          call.close();
        });
    controller.start();
    String address = "--controller=localhost:" + controller.getAddress().getPort();
    try {
      run("table", "list", address, "--json");
      run("tasks", address);
      for (String command : new String[] {"sql", "schedule", "preview", "segments", "tasks"}) {
        run(command, "t", address);
      }
    } finally {
      controller.stop(0);
    }
  }

  private static void mergeAFile(Path folder) throws IOException {
    Path csv = Files.writeString(folder.resolve("t.csv"), "time,a,b,c\n2024-03-01,x,1,2.5\n");
    JsonNode configs = Json.tree(run("table", "create", "t", "--from", csv, "--dry-run", "--json"));
    Path schema = Files.writeString(folder.resolve("s.json"), configs.path("schema").toString());
    Path table = Files.writeString(folder.resolve("t.json"), configs.path("offline").toString());
    run("merge", "--schema", schema, "--table", table, "--out", folder.resolve("out"), csv);
  }

  private static String run(Object... arguments) {
    StringWriter text = new StringWriter();
    if (Cuvee.run(text, text, Stream.of(arguments).map(Object::toString).toArray(String[]::new))
        != 0) {
      throw new IllegalStateException(text.toString());
    }
    return text.toString();
  }
}
