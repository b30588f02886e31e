package dev.cuvee.iceberg.maintain;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.cuvee.proto.LakeJob;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;

/** Groups of one kind, which one worker rewrites and one snapshot commits. */
public record Batch(List<Group> groups) {
  /** Follows from the files and their deletes, so a plan of a later snapshot may have it too. */
  public String id() {
    Hasher hash = Hashing.murmur3_128().newHasher().putInt(kind().getNumber());
    files()
        .forEach(
            file -> {
              hash.putUnencodedChars(file.location());
              file.deletes().stream()
                  .map(DeleteFile::location)
                  .sorted()
                  .forEach(hash::putUnencodedChars);
            });
    return hash.hash().toString();
  }

  LakeJob.Kind kind() {
    return groups.get(0).kind();
  }

  public Stream<LiveFile> files() {
    return groups.stream().flatMap(group -> group.files().stream());
  }

  public String describe() {
    return "%s %d files of %d bytes"
        .formatted(
            kind() == LakeJob.Kind.ROLLUP ? "Roll up" : "Compact",
            files().count(),
            files().mapToLong(LiveFile::bytes).sum());
  }
}
