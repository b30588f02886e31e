package dev.cuvee.proto.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.net.httpserver.HttpServer;
import dev.cuvee.proto.InputObject;
import dev.cuvee.proto.SignedRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Presigned requests, to an HTTP server that gives scripted answers. */
@Timeout(30)
class SignedRequestsTest {
  private record Answer(int status, String body) {}

  @TempDir Path folder;
  private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final AtomicInteger signatures = new AtomicInteger();
  private HttpServer store;

  @BeforeEach
  void start() throws IOException {
    store = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    store.createContext(
        "/",
        exchange -> {
          requests.add(
              exchange.getRequestURI().getQuery()
                  + " "
                  + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          Answer answer = answers.remove();
          exchange.getResponseHeaders().add("ETag", "etag-" + requests.size());
          exchange.sendResponseHeaders(answer.status(), 0);
          exchange.getResponseBody().write(answer.body().getBytes(UTF_8));
          exchange.close();
        });
    store.start();
  }

  @AfterEach
  void stop() {
    store.stop(0);
  }

  @Test
  void eachTryHasANewSignatureAndTheWholeBody() throws IOException {
    answers.addAll(
        List.of(
            new Answer(503, ""), new Answer(400, "<Code>BadDigest</Code>"), new Answer(200, "")));

    assertThat(upload("rows")).containsExactly("etag-3");
    assertThat(requests)
        .containsExactly("signature=1 rows", "signature=2 rows", "signature=3 rows");
  }

  @Test
  void aLastingRefusalIsNotRepeatedAndQuotesNoSignature() {
    answers.add(new Answer(400, "<Code>InvalidArgument</Code> signature=1"));

    assertThatIOException()
        .isThrownBy(() -> upload("rows"))
        .withMessageEndingWith("it answered 400 InvalidArgument")
        .withMessageNotContaining("signature");
    assertThat(requests).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"206, rows, true", "206, ro, false", "404, gone, false"})
  void aDownloadSaysWhetherItGotTheObjectThatWasListed(int status, String body, boolean whole)
      throws IOException {
    answers.add(new Answer(status, body));
    Path copy = folder.resolve("copy");

    assertThat(SignedDownload.copy(InputObject.newBuilder().setBytes(4).build(), this::sign, copy))
        .isEqualTo(whole);
    assertThat(copy).hasContent(whole ? "rows" : "");
  }

  private List<String> upload(String content) throws IOException {
    Path file = Files.writeString(folder.resolve("output"), content);
    return PartUpload.send(file, PartUpload.digest(file), part -> sign());
  }

  private SignedRequest sign() {
    return SignedRequest.newBuilder()
        .setUrl(
            "http://127.0.0.1:%d/key?signature=%d"
                .formatted(store.getAddress().getPort(), signatures.incrementAndGet()))
        .build();
  }
}
