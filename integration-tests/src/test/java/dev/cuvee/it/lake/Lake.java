package dev.cuvee.it.lake;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import dev.cuvee.cli.Shell;
import dev.cuvee.cli.server.Lifetime;
import dev.cuvee.controller.state.deepstore.S3Server;
import dev.cuvee.it.iceberg.SparkProcess;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.credentials.ImmutableCredential;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/**
 * Iceberg's own REST server on loopback, with its files in a folder or in S3. A test can come
 * between a commit and the catalog.
 */
public final class Lake implements AutoCloseable {
  public static final String TOKEN = "the-token-of-the-lake";

  /** Decides what becomes of a request to commit. */
  interface Interference {
    /**
     * Returns whether the caller gets the catalog's answer. {@code deliver} hands the request over.
     */
    boolean handle(Runnable deliver) throws Exception;
  }

  public final String uri;
  final RESTCatalog catalog = new RESTCatalog();

  /** What a client needs, besides the address. */
  final Map<String, String> properties = new HashMap<>(Map.of("token", TOKEN));

  /** Where the files are on this machine's disk. */
  final Path files;

  /** Each meets one of Cuvée's commits, in order. */
  final Queue<Interference> interferences = new ConcurrentLinkedQueue<>();

  private final Map<String, String> s3Keys = new HashMap<>();
  private final Server server =
      new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  private final Lifetime parts = new Lifetime();
  private final AtomicInteger tables = new AtomicInteger();

  public Lake(Path folder, boolean inS3) throws Exception {
    Map<String, String> backend =
        new HashMap<>(
            Map.of(
                "uri",
                "jdbc:sqlite:"
                    + Files.createDirectories(folder).resolve("catalog.db")
                    + "?synchronous=off",
                "clients",
                "1",
                "jdbc.schema-version",
                "V1"));
    if (inS3) {
      S3Server s3 = parts.add(new S3Server(folder.resolve("s3"), /* takesAnyHeader= */ true));
      files = s3.bucket;
      s3Keys.putAll(
          Map.of(
              "s3.endpoint",
              "http://127.0.0.1:" + s3.port,
              "s3.path-style-access",
              "true",
              "client.region",
              "us-east-1",
              "s3.access-key-id",
              S3Server.ACCESS_KEY,
              "s3.secret-access-key",
              S3Server.SECRET_KEY));
    } else {
      files = folder.resolve("ware house");
    }
    backend.put("warehouse", inS3 ? "s3://bucket/lake" : "file:" + files);
    backend.putAll(fileAccess());
    JdbcCatalog tablesKept = parts.add(new JdbcCatalog());
    tablesKept.initialize("lake", backend);
    tablesKept.createNamespace(Namespace.of("db"));
    ServletContextHandler handler = new ServletContextHandler();
    handler.addServlet(new ServletHolder(new Servlet(new VendingAdapter(tablesKept))), "/*");
    server.setHandler(handler);
    server.start();
    uri = "http://127.0.0.1:" + ((ServerConnector) server.getConnectors()[0]).getLocalPort();
    Map<String, String> own = new HashMap<>(fileAccess());
    own.putAll(otherWriter());
    catalog.initialize("lake", own);
  }

  private Map<String, String> fileAccess() {
    return s3Keys.isEmpty()
        ? Map.of("io-impl", PlainFiles.class.getName())
        : ImmutableMap.<String, String>builder()
            .putAll(s3Keys)
            .put("io-impl", "org.apache.iceberg.aws.s3.S3FileIO")
            .put("http-client.type", "urlconnection")
            .put("s3.chunked-encoding-enabled", "false")
            .buildOrThrow();
  }

  /** The properties of a client whose commits are never interfered with. */
  Map<String, String> otherWriter() {
    return ImmutableMap.<String, String>builder()
        .putAll(properties)
        .putAll(s3Keys)
        .put("uri", uri)
        .put("header.X-Other-Writer", "true")
        .put("rest-metrics-reporting-enabled", "false")
        .buildOrThrow();
  }

  /** It knows this catalog as {@code lake}, and has Iceberg's extensions of SQL. */
  SparkProcess startSpark(Path folder, List<String> jvmOptions) throws IOException {
    Map<String, String> own = new HashMap<>(otherWriter());

    own.put(
        "io-impl",
        s3Keys.isEmpty() ? PlainFiles.class.getName() : "org.apache.iceberg.aws.s3.S3FileIO");
    own.put("s3.chunked-encoding-enabled", "false");
    return new SparkProcess(
        "4.1",
        folder,
        "lake",
        own,
        ImmutableList.<String>builder()
            .addAll(jvmOptions)
            .add(
                "-Dspark.sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
            .build());
  }

  Table load(String name) {
    return catalog.loadTable(TableIdentifier.of("db", name));
  }

  /** Returns its name. */
  public String addEmptyTable() {
    return nameOf(newTable(Events.SCHEMA).create());
  }

  /** A new table in the namespace {@code db}. */
  Catalog.TableBuilder newTable(Schema schema) {
    return catalog.buildTable(TableIdentifier.of("db", "t" + tables.incrementAndGet()), schema);
  }

  static String nameOf(Table table) {
    return table.name().substring("lake.".length());
  }

  /** The flags that name the table in {@code cuvee iceberg}, followed by each setting. */
  List<Object> flags(String table, String... settings) {
    List<Object> flags =
        new ArrayList<>(List.of("--uri", uri, "--property", "token=" + TOKEN, "--table", table));
    Stream.of(settings).forEach(setting -> flags.addAll(List.of("--set", setting)));
    return flags;
  }

  /** Runs {@code cuvee iceberg compact}, which must succeed. */
  JsonNode compact(Table table, String... settings) throws IOException {
    JsonNode result =
        new Shell()
            .json(
                Stream.concat(
                        Stream.of("iceberg", "compact"), flags(nameOf(table), settings).stream())
                    .toArray());
    table.refresh();
    return result;
  }

  /** The data files that Cuvée has stored for the table, and that no snapshot has. */
  List<String> strayOutputs(Table table) throws IOException {
    table.refresh();
    Set<String> known =
        Streams.stream(table.snapshots())
            .flatMap(
                snapshot ->
                    Streams.stream(
                        SnapshotChanges.builderFor(table)
                            .snapshot(snapshot)
                            .build()
                            .addedDataFiles()))
            .map(file -> file.location().replaceAll(".*/", ""))
            .collect(toSet());
    try (Stream<Path> all =
        Files.walk(
            files.resolve((s3Keys.isEmpty() ? "" : "lake/") + nameOf(table).replace('.', '/')))) {
      return all.map(file -> file.getFileName().toString())
          .filter(
              name ->
                  name.startsWith("cuvee-") && name.endsWith(".parquet") && !known.contains(name))
          .toList();
    }
  }

  @Override
  public void close() throws Exception {
    catalog.close();
    server.stop();
    parts.close();
  }

  /** Hands out the keys of S3 with each table, so Cuvée is never given any. */
  private final class VendingAdapter extends RESTCatalogAdapter {
    VendingAdapter(Catalog tablesKept) {
      super(tablesKept);
    }

    @Override
    public <T extends RESTResponse> T execute(
        HTTPRequest request,
        Class<T> type,
        Consumer<ErrorResponse> errors,
        Consumer<Map<String, String>> headers) {
      T answer = super.execute(request, type, errors, headers);
      if (answer instanceof LoadTableResponse table && !s3Keys.isEmpty()) {
        return type.cast(
            LoadTableResponse.builder()
                .withTableMetadata(table.tableMetadata())
                .addCredential(
                    ImmutableCredential.builder().prefix("s3://bucket/lake").config(s3Keys).build())
                .build());
      }
      return answer;
    }
  }

  private final class Servlet extends RESTCatalogServlet {
    private static final long serialVersionUID = 1;

    Servlet(RESTCatalogAdapter adapter) {
      super(adapter);
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
        throws ServletException, IOException {
      request.setCharacterEncoding("UTF-8");
      response.setCharacterEncoding("UTF-8");
      if (!("Bearer " + TOKEN).equals(request.getHeader("Authorization"))) {
        response.setStatus(401);
        return;
      }
      Interference next =
          request.getMethod().equals("POST") && request.getHeader("X-Other-Writer") == null
              ? interferences.poll()
              : null;
      if (next == null) {
        super.service(request, response);
        return;
      }
      StringWriter body = new StringWriter();
      HttpServletResponse heldBack =
          new HttpServletResponseWrapper(response) {
            @Override
            public PrintWriter getWriter() {
              return new PrintWriter(body);
            }
          };
      try {
        if (next.handle(() -> Uncheck.run(() -> doPost(request, heldBack)))) {
          response.getWriter().write(body.toString());
        } else {
          response.setStatus(502);
          response
              .getWriter()
              .write(
                  "{\"error\": {\"message\": \"No answer came\", \"type\": \"Gateway\", \"code\": 502}}");
        }
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }
  }
}
