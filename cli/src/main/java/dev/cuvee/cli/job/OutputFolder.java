package dev.cuvee.cli.job;

import com.google.common.io.MoreFiles;
import dev.cuvee.cli.input.Scratch;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.segment.CorruptSegmentException;
import dev.cuvee.format.segment.SegmentReader;
import dev.cuvee.ingest.Origin;
import dev.cuvee.ingest.job.FileFinder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
  Scratch newScratch() throws IOException {
    if (Files.exists(root) && !Files.isDirectory(root)) {
      throw new InvalidInputException("outputDirURI " + root + " is not a folder");
    }
    return new Scratch(Files.createDirectories(root));
  }

  /** The segments that earlier jobs built. If an input has two, only the newer one is listed. */
  List<JobSegment> findSegments() throws IOException {
    PathMatcher wanted =
        FileFinder.matcher("pushFileNamePattern", spec.push().pushFileNamePattern(), true);
    List<Path> files = new ArrayList<>();
    Map<Origin, Path> newest = new HashMap<>();
    for (Path file : Files.isDirectory(root) ? FileFinder.listSegments(root) : List.<Path>of()) {
      if (holds(file) && wanted.matches(file)) {
        originOf(file)
            .ifPresentOrElse(
                origin -> newest.merge(origin, file, OutputFolder::newer), () -> files.add(file));
      }
    }
    files.addAll(newest.values());
    if (files.isEmpty()) {
      throw new InvalidInputException(
          "there are no segments to push in %s; build them with a SegmentCreation job (Pinot's tar.gz segments cannot be pushed)"
              .formatted(root));
    }
    return files.stream().sorted().map(file -> new JobSegment(nameOf(file), file, file)).toList();
  }

  private static Path newer(Path first, Path second) {
    return first.toFile().lastModified() > second.toFile().lastModified() ? first : second;
  }

  private static String nameOf(Path file) {
    String name = String.valueOf(file.getFileName());
    return name.substring(0, name.length() - JobSegment.EXTENSION.length());
  }

  /** An earlier build that differs from one of these segments, and that may not be overwritten. */
  Optional<Path> findOutdated(List<JobSegment> segments) throws IOException {
    for (JobSegment segment : spec.overwriteOutput() ? List.<JobSegment>of() : segments) {
      Path target = placeOf(segment);
      if (Files.exists(target) && Files.mismatch(segment.path(), target) >= 0) {
        return Optional.of(target);
      }
    }
    return Optional.empty();
  }

  /** Moves new segments into place, in the same subfolders as their inputs. */
  void keep(List<JobSegment> segments) throws IOException {
    for (JobSegment segment : segments) {
      Path target = placeOf(segment);
      if (!Files.exists(target) || spec.overwriteOutput()) {
        MoreFiles.createParentDirectories(target);
        Files.move(segment.path(), target, StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }

  /** Where to keep a segment. It never overwrites another input's, even with overwriteOutput. */
  private Path placeOf(JobSegment segment) throws IOException {
    Path below = spec.inputRoot().relativize(segment.input()).resolveSibling("");
    Path folder = root.resolve(below);
    Path target = folder.resolve(segment.name() + JobSegment.EXTENSION);
    for (int tries = 2; Files.exists(target) && !sameInput(target, segment.path()); tries++) {
      target = folder.resolve(segment.name() + "_" + tries + JobSegment.EXTENSION);
    }
    return target;
  }

  private static boolean sameInput(Path existing, Path built) throws IOException {
    Origin origin = originOf(built).orElseThrow();
    return originOf(existing)
        .filter(other -> other.uri().equals(origin.uri()) || other.sha256().equals(origin.sha256()))
        .isPresent();
  }

  private static Optional<Origin> originOf(Path segment) throws IOException {
    try {
      return Origin.fromProperties(SegmentReader.open(segment).properties());
    } catch (CorruptSegmentException e) {
      return Optional.empty();
    }
  }
}
