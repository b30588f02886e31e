package dev.cuvee.cli;

import dev.cuvee.cli.client.ControllerException;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.text.Spelling;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns a failure into one line on standard error and an exit code. */
final class FailureReport {
  static final int FAILED = 1;
  private static final int BAD_INPUT = 2;
  private static final int UNREACHABLE = 3;

  private FailureReport() {}

  static int reportUsage(ParameterException mistake, String[] args) {
    CommandLine command = mistake.getCommandLine();
    // A bare "cuvee" or "cuvee table" asks what there is.
    if (!command.getSubcommands().isEmpty()
        && args.length == (command.getParent() == null ? 0 : 1)) {
      command.usage(command.getErr());
      return BAD_INPUT;
    }
    CommandSpec spec = command.getCommandSpec();
    String message = String.valueOf(mistake.getMessage());
    Optional<String> meant = Optional.empty();
    if (mistake instanceof UnmatchedArgumentException unmatched) {
      String word = unmatched.getUnmatched().get(0);
      if (word.startsWith("-")) {
        message = "unknown option '" + word + "'";
        meant = Spelling.closest(word.replaceFirst("=.*", ""), spec.optionsMap().keySet());
      } else if (spec.subcommands().isEmpty()) {
        message = "unexpected argument '" + word + "'";
      } else {
        message = "unknown command '" + word + "'";
        meant = Spelling.closest(word, spec.subcommands().keySet());
      }
    }
    String hint =
        meant
            .map(name -> "did you mean " + name + "?")
            .orElse("see '" + spec.qualifiedName() + " --help'");
    print(command, message + " (" + hint + ")");
    return BAD_INPUT;
  }

  static int report(Throwable thrown, CommandLine command) {
    Throwable failure =
        thrown instanceof UncheckedIOException io
            ? Objects.requireNonNullElse(io.getCause(), thrown)
            : thrown;
    print(command, describe(failure));
    if (System.getenv("CUVEE_DEBUG") != null) {
      thrown.printStackTrace(command.getErr());
    }
    return exitCode(failure);
  }

  private static String describe(Throwable failure) {
    if (failure instanceof NoSuchFileException missing) {
      return "no such file: " + missing.getFile();
    }
    if (failure instanceof AccessDeniedException denied) {
      return "permission denied: " + denied.getFile();
    }
    if (failure instanceof OutOfMemoryError) {
      return "out of memory; allow more, as with CUVEE_JAVA_OPTS=-Xmx4g";
    }
    // A bug's message means little without the exception's class.
    return failure instanceof Error || failure instanceof NullPointerException
        ? failure.toString()
        : Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }

  private static int exitCode(Throwable failure) {
    if (failure instanceof ControllerException call) {
      return call.isUnreachable() ? UNREACHABLE : call.isRefusal() ? BAD_INPUT : FAILED;
    }
    return failure instanceof InvalidInputException
            || failure instanceof NoSuchFileException
            || failure instanceof AccessDeniedException
        ? BAD_INPUT
        : FAILED;
  }

  private static void print(CommandLine command, String message) {
    command.getErr().println("cuvee: " + message.strip().replaceAll("\\s*\\R\\s*", " "));
  }
}
