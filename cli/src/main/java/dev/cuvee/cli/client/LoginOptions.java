package dev.cuvee.cli.client;

import com.google.common.base.Strings;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.security.Tls;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for credentials and TLS, as a picocli mixin. */
public final class LoginOptions {
  @Option(
      names = {"--user", "-user"},
      order = 1,
      paramLabel = "NAME",
      description = "Default: $CUVEE_USER.")
  @Nullable String user;

  @Option(
      names = {"--password", "-password"},
      order = 1,
      paramLabel = "TEXT",
      description = "Default: $CUVEE_PASSWORD, which other users cannot see.")
  @Nullable String password;

  @Option(
      names = {"--auth-token", "-authToken"},
      order = 1,
      paramLabel = "TOKEN",
      description = "Instead of a user and password. Default: $CUVEE_AUTH_TOKEN.")
  @Nullable String token;

  @Option(
      names = "--ca-file",
      order = 1,
      paramLabel = "FILE",
      description = "The certificates to trust, in PEM. Default: $CUVEE_CA_FILE, or the JVM's.")
  @Nullable String caFile;

  /** Flags win over a job spec's token, and that wins over the environment. */
  public Login login(@Nullable String specToken) {
    String ca = orEnvironment(caFile, "CUVEE_CA_FILE");
    return new Login(authorization(specToken), ca == null ? null : Tls.trusting(Path.of(ca)));
  }

  private @Nullable String authorization(@Nullable String specToken) {
    String chosen =
        token == null && user == null && password == null
            ? orEnvironment(Strings.emptyToNull(specToken), "CUVEE_AUTH_TOKEN")
            : token;
    if (chosen != null) {
      return Login.bearer(chosen);
    }
    String name = orEnvironment(user, "CUVEE_USER");
    String secret = orEnvironment(password, "CUVEE_PASSWORD");
    if (name != null && secret != null) {
      return Login.basic(name, secret);
    }
    if (name != null || secret != null) {
      throw new InvalidInputException(
          "give both --user and --password, or CUVEE_USER and CUVEE_PASSWORD");
    }
    return null;
  }

  private static @Nullable String orEnvironment(@Nullable String given, String variable) {
    return given != null ? given : Strings.emptyToNull(System.getenv(variable));
  }
}
