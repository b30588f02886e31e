package dev.cuvee.cli;

import dev.cuvee.cli.client.ControllerException;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.security.SecuritySettingException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns a failure into one line on standard error and an exit code. */
final class Failures {
  private static final int FAILED = 1;
  private static final int BAD_INPUT = 2;
  private static final int UNREACHABLE = 3;

  private Failures() {}

  static int reportUsage(ParameterException mistake, String[] args) {
    CommandLine command = mistake.getCommandLine();
    if (args.length == 0) {
      command.usage(command.getErr());
      return BAD_INPUT;
    }
    String hint = "see '" + command.getCommandSpec().qualifiedName() + " --help'";
    if (mistake instanceof UnmatchedArgumentException unmatched
        && !unmatched.getSuggestions().isEmpty()) {
      hint = "did you mean " + unmatched.getSuggestions().get(0) + "?";
    }
    print(command, mistake.getMessage() + " (" + hint + ")");
    return BAD_INPUT;
  }

  static int report(Exception thrown, CommandLine command) {
    Exception failure =
        thrown instanceof UncheckedIOException io
            ? Objects.requireNonNullElse(io.getCause(), thrown)
            : thrown;
    print(command, describe(failure));
    if (System.getenv("CUVEE_DEBUG") != null) {
      thrown.printStackTrace(command.getErr());
    }
    return exitCode(failure);
  }

  private static String describe(Exception failure) {
    if (failure instanceof NoSuchFileException missing) {
      return "no such file: " + missing.getFile();
    }
    if (failure instanceof AccessDeniedException denied) {
      return "permission denied: " + denied.getFile();
    }
    return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }

  private static int exitCode(Exception failure) {
    if (failure instanceof ControllerException call) {
      return call.isUnreachable() ? UNREACHABLE : call.isRefusal() ? BAD_INPUT : FAILED;
    }
    return failure instanceof InvalidInputException
            || failure instanceof SecuritySettingException
            || failure instanceof NoSuchFileException
        ? BAD_INPUT
        : FAILED;
  }

  private static void print(CommandLine command, String message) {
    command.getErr().println("cuvee: " + message.strip().replaceAll("\\s*\\R\\s*", " "));
  }
}
