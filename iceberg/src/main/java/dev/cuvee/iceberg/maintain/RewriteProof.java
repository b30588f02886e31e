package dev.cuvee.iceberg.maintain;

import dev.cuvee.format.InvalidInputException;
import dev.cuvee.proto.LakeJob;
import dev.cuvee.proto.LakeOutput;
import dev.cuvee.proto.LakeRewrite;
import java.util.List;

/** The figures by which a group's outputs are known to hold its rows. */
record RewriteProof(long rowsIn, long deleted, long folded, long rowsOut, long checksum) {
  static final RewriteProof NONE = new RewriteProof(0, 0, 0, 0, 0);

  /** Throws {@link InvalidInputException} unless the manifests' counts and both checksums agree. */
  static RewriteProof check(LakeJob.Kind kind, LakeRewrite rewrite, List<LiveFile> inputs) {
    RewriteProof proof =
        new RewriteProof(
            inputs.stream().mapToLong(LiveFile::rows).sum(),
            rewrite.getDeletedRows(),
            rewrite.getFoldedRows(),
            rewrite.getOutputsList().stream().mapToLong(LakeOutput::getRows).sum(),
            rewrite.getOutputsList().stream().mapToLong(LakeOutput::getChecksum).sum());
    long mayDelete = inputs.stream().allMatch(file -> file.deletes().isEmpty()) ? 0 : proof.rowsIn;
    long mayFold = kind == LakeJob.Kind.ROLLUP ? Math.max(0, proof.rowsIn - 1) : 0;
    if (proof.rowsIn != proof.deleted + proof.folded + proof.rowsOut
        || proof.deleted < 0
        || proof.deleted > mayDelete
        || proof.folded < 0
        || proof.folded > mayFold) {
      throw new InvalidInputException("The rewrite's rows do not add up: " + proof);
    } else if (proof.checksum != rewrite.getChecksum()) {
      throw new InvalidInputException(
          "The stored rows' checksum is not that of the rows that were read");
    }
    return proof;
  }

  RewriteProof plus(RewriteProof other) {
    return new RewriteProof(
        rowsIn + other.rowsIn,
        deleted + other.deleted,
        folded + other.folded,
        rowsOut + other.rowsOut,
        checksum + other.checksum);
  }

  @Override
  public String toString() {
    return "%d rows in, %d deleted, %d folded, %d out, checksum %016x"
        .formatted(rowsIn, deleted, folded, rowsOut, checksum);
  }
}
