package dev.cuvee.ingest;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.format.limits.OverLimitException;
import dev.cuvee.format.segment.SegmentSchema;
import dev.cuvee.format.segment.SegmentWriter;
import dev.cuvee.format.text.DecimalMark;
import dev.cuvee.ingest.SegmentBuilder.Loaded;
import dev.cuvee.ingest.rows.FileWorkers;
import dev.cuvee.ingest.rows.InputFile;
import dev.cuvee.ingest.rows.InputFile.Part;
import dev.cuvee.ingest.rows.LoadLimits;
import dev.cuvee.ingest.rows.LoadMemory;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Loads the parts of one large file on all cores, and joins them into its segment. It gives up if a
 * part is refused, or if the parts disagree. The caller then reads the file from its start, which
 * finds the right rows or the right line to blame.
 */
final class PartedLoad {
  /** All large files of the process share the cores. */
  private static final FileWorkers WORKERS = new FileWorkers();

  private final SegmentBuilder builder;
  private final InputFile file;
  private final List<Part> parts;
  private final Path target;
  private final Supplier<DecimalMark> mark;
  private final Queue<SegmentWriter> writers = new ConcurrentLinkedQueue<>();
  private volatile String sha256 = "";

  // Guarded by this. The first part takes in each of the others as soon as its turn has come.
  private final Map<Part, Loaded> waiting = new HashMap<>();
  private @Nullable Loaded joined;
  private int partsJoined;

  PartedLoad(SegmentBuilder builder, InputFile file, List<Part> parts, Path target) {
    this.builder = builder;
    this.file = file;
    this.parts = parts;
    this.target = target;
    this.mark = Suppliers.memoize(() -> builder.decimalMarkOf(file, LoadLimits.USUAL));
  }

  Optional<BuiltSegment> build(String originUri) throws IOException {
    try {
      SegmentSchema schema = LoadMemory.run(file.name(), limits -> builder.schemaFor(file, limits));
      // The whole file is hashed beside its parts, up to where they end even if it is still
      // growing.
      Part whole = new Part(0, parts.get(parts.size() - 1).to());
      WORKERS.map(
          Lists.asList(whole, parts.toArray(Part[]::new)),
          part -> {
            if (part.equals(whole)) {
              sha256 =
                  MoreFiles.asByteSource(file.path())
                      .slice(0, whole.to())
                      .hash(Hashing.sha256())
                      .toString();
            } else {
              join(part, LoadMemory.run(file.name(), limits -> load(part, schema, limits)));
            }
            return part;
          });
      return Optional.of(finish(originUri));
    } catch (InvalidInputException | OverLimitException e) {
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The load was interrupted");
    } finally {
      writers.forEach(IOUtils::closeQuietly);
    }
  }

  private Loaded load(Part part, SegmentSchema schema, LoadLimits limits) throws IOException {
    SegmentWriter writer =
        new SegmentWriter(part.from() == 0 ? target : Path.of(target + "." + part.from()), schema);
    try {
      Loaded loaded = builder.load(file.only(part), writer, mark, limits);
      writers.add(writer);
      return loaded;
    } catch (IOException | RuntimeException e) {
      writer.close();
      throw e;
    }
  }

  private synchronized void join(Part part, Loaded loaded) throws IOException {
    waiting.put(part, loaded);
    for (Loaded next;
        partsJoined < parts.size() && (next = waiting.remove(parts.get(partsJoined))) != null; ) {
      if (joined == null) {
        joined = next;
      } else if (joined.numbers().absorb(next.numbers())) {
        joined.rows().absorb(next.rows());
        joined.segment().absorb(next.segment());
        LoadLimits.LARGEST.segmentChunks().check(joined.segment().chunkCount());
      } else {
        throw file.refusal("its parts have different decimal marks");
      }
      file.progress().accept(parts.get(partsJoined++).to());
    }
  }

  private synchronized BuiltSegment finish(String originUri) throws IOException {
    Loaded all = requireNonNull(joined);
    return new Loaded(all.segment(), all.rows(), all.numbers(), sha256).finish(originUri, target);
  }
}
