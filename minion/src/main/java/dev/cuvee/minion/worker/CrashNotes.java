package dev.cuvee.minion.worker;

import dev.cuvee.proto.AttemptId;
import dev.cuvee.proto.Crash;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a small file for each attempt that is running. A minion that stops cleanly leaves none, so
 * the files in an abandoned folder tell the next minion what was running when this one died.
 */
final class CrashNotes {
  private static final Logger LOG = LoggerFactory.getLogger(CrashNotes.class);
  private static final String SUFFIX = ".running";

  private final Path folder;
  private final Map<AttemptId, Path> notes = new HashMap<>();
  private boolean stopping;

  CrashNotes(Path folder) {
    this.folder = folder;
  }

  static List<Crash> readFrom(Path abandonedFolder) {
    List<AttemptId> attempts = new ArrayList<>();
    try (DirectoryStream<Path> notes = Files.newDirectoryStream(abandonedFolder, "*" + SUFFIX)) {
      for (Path note : notes) {
        attempts.add(AttemptId.parseFrom(Files.readAllBytes(note)));
      }
    } catch (IOException e) {
      LOG.debug("Could not read what was running in {}", abandonedFolder, e);
      return List.of();
    }
    return attempts.stream()
        .map(
            attempt ->
                Crash.newBuilder().setAttempt(attempt).setAlone(attempts.size() == 1).build())
        .toList();
  }

  synchronized void begin(AttemptId attempt) throws IOException {
    if (!stopping) {
      Path note = Files.createTempFile(Files.createDirectories(folder), "attempt-", SUFFIX);
      notes.put(attempt, note);
      Files.write(note, attempt.toByteArray());
    }
  }

  synchronized void end(AttemptId attempt) {
    Path note = notes.remove(attempt);
    if (note != null) {
      ScratchSpace.delete(note);
    }
  }

  /**
   * Removes the notes: a minion that is slow to stop may be killed, which is no attempt's fault.
   */
  synchronized void stop() {
    stopping = true;
    List.copyOf(notes.keySet()).forEach(this::end);
  }
}
