package dev.cuvee.cli.job;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.ingest.Origin;
import dev.cuvee.format.segment.CorruptSegmentException;
import dev.cuvee.format.segment.SegmentReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;

/** A job's {@code outputDirURI}, which holds {@code <segment name>.parquet} files. */
final class OutputFolder {
  private final JobSpec spec;
  private final Path root;

  OutputFolder(JobSpec spec) {
    this.spec = spec;
    this.root = JobSpec.localPath(spec.outputDirURI(), "outputDirURI");
  }

  boolean holds(Path file) {
    return file.startsWith(root) && file.toString().endsWith(JobSegment.EXTENSION);
  }

  /** A hidden folder for unfinished work, from which a move into place is a rename. */
  Path newScratch() throws IOException {
    if (Files.exists(root) && !Files.isDirectory(root)) {
      throw new InvalidInputException("outputDirURI " + root + " is not a folder");
    }
    return Files.createTempDirectory(Files.createDirectories(root), ".building");
  }

  /** What an earlier {@code SegmentCreation} job left. */
  List<JobSegment> findSegments() throws IOException {
    PathMatcher wanted =
        FileFinder.matcher("pushFileNamePattern", spec.push().pushFileNamePattern(), true);
    List<Path> files = Files.isDirectory(root) ? FileFinder.list(root, true) : List.of();
    List<JobSegment> segments =
        files.stream()
            .filter(file -> holds(file) && wanted.matches(file))
            .map(file -> new JobSegment(nameOf(file), file, file))
            .toList();
    if (segments.isEmpty()) {
      throw new InvalidInputException(
          "there are no segments to push in %s; build them with a SegmentCreation job (Pinot's tar.gz segments cannot be pushed)"
              .formatted(root));
    }
    return segments;
  }

  private static String nameOf(Path file) {
    String name = String.valueOf(file.getFileName());
    return name.substring(0, name.length() - JobSegment.EXTENSION.length());
  }

  /** Moves new segments into place, in the same subfolders as their inputs. */
  void keep(List<JobSegment> segments, PrintWriter out) throws IOException {
    for (JobSegment segment : segments) {
      Path target = placeOf(segment);
      if (!Files.exists(target) || spec.overwriteOutput()) {
        Files.move(segment.path(), target, StandardCopyOption.REPLACE_EXISTING);
      } else if (Files.mismatch(segment.path(), target) >= 0) {
        String fault = target + " is from an earlier run and differs; set overwriteOutput to true";
        if (!spec.type().pushes()) {
          throw new InvalidInputException(fault);
        }
        out.println("The table has the new segment, but " + fault);
      }
    }
  }

  /** Never the place of a file from another input, whatever {@code overwriteOutput} says. */
  private Path placeOf(JobSegment segment) throws IOException {
    Path below = spec.inputRoot().relativize(segment.source()).resolveSibling("");
    Path folder = Files.createDirectories(root.resolve(below));
    Path target = folder.resolve(segment.name() + JobSegment.EXTENSION);
    for (int tries = 2; Files.exists(target) && !sameInput(target, segment.path()); tries++) {
      target = folder.resolve(segment.name() + "_" + tries + JobSegment.EXTENSION);
    }
    return target;
  }

  private static boolean sameInput(Path existing, Path built) throws IOException {
    try {
      return inputOf(existing).equals(inputOf(built));
    } catch (CorruptSegmentException e) {
      return false;
    }
  }

  private static Optional<String> inputOf(Path segment) throws IOException {
    return Origin.fromProperties(SegmentReader.open(segment).properties()).map(Origin::uri);
  }
}
