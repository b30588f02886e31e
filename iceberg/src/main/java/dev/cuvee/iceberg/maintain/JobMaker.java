package dev.cuvee.iceberg.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.cuvee.format.InvalidInputException;
import dev.cuvee.iceberg.lake.LakeIO;
import dev.cuvee.iceberg.leaves.StoredValues;
import dev.cuvee.iceberg.rewrite.TableShape;
import dev.cuvee.proto.LakeDeletes;
import dev.cuvee.proto.LakeGroup;
import dev.cuvee.proto.LakeInput;
import dev.cuvee.proto.LakeJob;
import dev.cuvee.proto.LakeTable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;

/** Describes a batch for a worker, which has no access to the catalog. */
public record JobMaker(Listing listing, Policy policy) {
  /** Refuses a batch that has a file out of reach. */
  public LakeJob describe(Batch batch, String attempt) {
    LakeTable table = TableShape.describe(listing.table());
    io().check(new TableShape(table).dataFolder() + attempt);
    return LakeJob.newBuilder()
        .setKind(batch.kind())
        .setSnapshotId(listing.snapshotId())
        .setAttempt(attempt)
        .setTable(table)
        .addAllGroups(Lists.transform(batch.groups(), this::describe))
        .build();
  }

  private LakeGroup describe(Group group) {
    LakeGroup.Builder described = LakeGroup.newBuilder().setSplits(group.splits());
    if (!group.splits()) {
      described.putAllPartition(
          StoredValues.ofPartition(
              listing.table().spec(), group.files().get(0).file().partition()));
    }
    if (group.level() != null) {
      described.setRollup(
          requireNonNull(policy.rollups()).describe(group.level(), listing.table().schema()));
    }
    Map<String, Integer> places = new HashMap<>();
    for (LiveFile file : group.files()) {
      LakeInput.Builder input = describe(file);
      for (DeleteFile deletes : file.deletes()) {
        input.addDeletes(
            places.computeIfAbsent(
                deletes.contentOffset() + " " + deletes.location(),
                key -> described.addDeletes(describe(deletes)).getDeletesCount() - 1));
      }
      described.addInputs(input);
    }
    return described.build();
  }

  private LakeInput.Builder describe(LiveFile live) {
    DataFile file = live.file();
    io().check(file.location());
    LakeInput.Builder input =
        LakeInput.newBuilder()
            .setLocation(file.location())
            .setBytes(live.bytes())
            .setRows(live.rows())
            .setSequenceNumber(file.dataSequenceNumber());
    Optional.ofNullable(file.firstRowId()).ifPresent(input::setFirstRowId);
    for (int at = 0; at < live.spec().fields().size(); at++) {
      PartitionField field = live.spec().fields().get(at);
      Type type = listing.table().schema().findType(field.sourceId());
      Object value =
          field.transform().isIdentity() && type != null
              ? file.partition().get(at, live.spec().javaClasses()[at])
              : null;
      if (value != null) {
        input.putConstants(field.sourceId(), StoredValues.encode(type, value));
      }
    }
    return input;
  }

  private LakeDeletes describe(DeleteFile file) {
    io().check(file.location());
    LakeDeletes.Builder deletes =
        LakeDeletes.newBuilder()
            .setLocation(file.location())
            .setBytes(file.fileSizeInBytes())
            .setRows(file.recordCount())
            .setSequenceNumber(file.dataSequenceNumber());
    if (file.content() == FileContent.EQUALITY_DELETES) {
      deletes.setKeySchemaJson(SchemaParser.toJson(keySchema(Set.copyOf(file.equalityFieldIds()))));
    } else if (file.format() == FileFormat.PUFFIN) {
      deletes.setVectorOffset(file.contentOffset()).setVectorBytes(file.contentSizeInBytes());
    }
    return deletes.build();
  }

  /** A dropped column still counts, so it is looked for in the older schemas too. */
  private Schema keySchema(Set<Integer> ids) {
    Stream<Schema> newestFirst =
        listing.table().schemas().values().stream()
            .sorted(Comparator.comparingInt(Schema::schemaId).reversed());
    return Stream.concat(Stream.of(listing.table().schema()), newestFirst)
        .filter(schema -> ids.stream().allMatch(id -> schema.findField(id) != null))
        .findFirst()
        .map(schema -> new Schema(TypeUtil.select(schema, ids).columns()))
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "No schema of the table has the columns %s of an equality delete"
                        .formatted(ids)));
  }

  private LakeIO io() {
    return LakeIO.of(listing.table());
  }
}
