package dev.cuvee.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Runs commands in this process, and keeps what the last one printed. */
public final class Shell {
  private final List<String> commonArguments;
  public String out = "";
  public String err = "";

  public Shell(String... commonArguments) {
    this.commonArguments = List.of(commonArguments);
  }

  public int run(Object... arguments) {
    StringWriter printed = new StringWriter();
    StringWriter errors = new StringWriter();
    int code =
        Cuvee.run(
            printed,
            errors,
            Stream.concat(Stream.of(arguments).map(Object::toString), commonArguments.stream())
                .toArray(String[]::new));
    out = printed.toString();
    err = errors.toString();
    return code;
  }

  public String ok(Object... arguments) {
    int code = run(arguments);
    assertThat(code).as(err).isZero();
    return out;
  }

  public JsonNode json(Object... arguments) throws IOException {
    return new ObjectMapper()
        .readTree(ok(Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray()));
  }

  /** The message of a command that must be refused as bad input. */
  public String refused(Object... arguments) {
    int code = run(arguments);
    assertThat(code).as(out + err).isEqualTo(2);
    assertThat(err).hasLineCount(1);
    return err;
  }

  public static Path write(Path file, String... lines) throws IOException {
    MoreFiles.createParentDirectories(file);
    return Files.write(file, List.of(lines));
  }
}
