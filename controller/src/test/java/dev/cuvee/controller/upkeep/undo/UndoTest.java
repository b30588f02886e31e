package dev.cuvee.controller.upkeep.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Range;
import dev.cuvee.controller.state.catalog.DefinitionWriter;
import dev.cuvee.controller.state.catalog.HeadWriter;
import dev.cuvee.controller.state.catalog.NotFoundException;
import dev.cuvee.controller.state.catalog.OutcomeUnknownException;
import dev.cuvee.controller.state.catalog.OutsideReplacements;
import dev.cuvee.controller.state.catalog.Reversal;
import dev.cuvee.controller.state.catalog.SegmentSwap;
import dev.cuvee.controller.state.catalog.UndoHolds;
import dev.cuvee.controller.state.deepstore.DeepStore;
import dev.cuvee.controller.tasktype.WithheldSegments;
import dev.cuvee.controller.upkeep.undo.SegmentHistory.Input;
import dev.cuvee.controller.upkeep.undo.SegmentHistory.Replacement;
import dev.cuvee.controller.upkeep.undo.UndoReport.Outcome;
import dev.cuvee.proto.SegmentRecord;
import dev.cuvee.proto.SubtaskRecord;
import dev.cuvee.proto.TaskRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UndoTest extends UndoFixture {
  private static final UndoRequest PLAIN = new UndoRequest("one", false, false, false);
  private static final UndoRequest CASCADE = new UndoRequest("one", true, false, false);
  private static final UndoRequest PARTIAL = new UndoRequest("one", false, true, false);

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void allLevelsAndTablesGoBackWhereverTheInputsAre(int retentionRuns) throws IOException {
    addTable("u");
    loadAll("a", "b", "c");
    load("u", "x", 1);
    merge("one", "ab", "a", "b");
    merge("one", "abc", "ab", "c");
    mergeIn("u", "one", "y", "x");
    loadAll("d");
    assertThat(catalog.table("t").saving().getRows()).isEqualTo(29);
    for (int run = 0; run < retentionRuns; run++) {
      retention(store).runForAll();
    }
    restart();

    int writes = metadata.writeCount();
    assertThat(undo(new UndoRequest("one", false, false, true)).tables().get(0).restored().rows())
        .isEqualTo(30);
    assertThat(undo("one").outcome()).isEqualTo(Outcome.UNDONE);
    assertThat(undo("one").outcome()).isEqualTo(Outcome.ALREADY_UNDONE);
    assertThat(metadata.writeCount()).isEqualTo(writes + 1);

    assertThat(live("t")).containsExactly("a", "b", "c", "d");
    restart();
    cleanUpAfter(Duration.ofDays(8));
    cleanUpAfter(Duration.ofDays(8));
    assertThat(live("t")).containsExactly("a", "b", "c", "d");
    assertThat(live("u")).containsExactly("x");
    assertThat(root.resolve("t").toFile().list()).hasSize(4);
    assertThat(catalog.table("t").saving().getRows()).isZero();
    assertThat(catalog.table("t").replacements()).isEmpty();
    assertThat(catalog.table("t").loadedFile("a").orElseThrow().getSegmentFile())
        .isEqualTo(named("t", "a").getFile());
  }

  @Test
  void laterTasksAreListedAndGoBackOnlyWhenAsked() throws IOException {
    loadAll("a", "b", "c", "d");
    merge("one", "ab", "a", "b");
    merge("two", "abc", "ab", "c");
    merge("two", "dd", "d");
    merge("three", "ddd", "dd");
    cleanUpAfter(Duration.ofDays(2));

    UndoReport refusal = undo("one");
    assertThat(refusal.refused()).isTrue();
    assertThat(refusal.laterTasks()).containsExactly("three", "two");
    assertThat(live("t")).containsExactly("abc", "ddd");

    undo(CASCADE);
    assertThat(live("t")).containsExactly("a", "b", "c", "d");
  }

  @Test
  void tasksGoBackOneByOneThoughTheirFilesWereRenamed() throws IOException {
    loadAll("a", "b");
    merge("one", "same", "a");
    merge("two", "same", "same", "b");
    cleanUpAfter(Duration.ofDays(1));

    undo("two");
    assertThat(live("t")).containsExactly("same", "b");
    cleanUpAfter(Duration.ofDays(1));
    undo("one");
    assertThat(live("t")).containsExactly("a", "b");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void deletedAndExpiredRowsStayAway(boolean expires) throws IOException {
    loadAll("a", "b");
    merge("one", "aa", "a");
    merge("one", "bb", "b");
    List<SegmentRecord> gone = List.of(named("t", "aa"));
    catalog.update(
        tx -> tx.swap("t", expires ? SegmentSwap.expire(gone) : SegmentSwap.delete(gone)));

    assertThat(undo("one").message()).contains("aa has since been deleted", "--partial");
    assertThat(live("t")).containsExactly("bb");
    assertThat(undo(PARTIAL).keptCount()).isOne();
    assertThat(undo(PARTIAL).outcome()).isEqualTo(Outcome.ALREADY_UNDONE);
    assertThat(live("t")).containsExactly("b");
  }

  @Test
  void purgedRowsStayAwayFromUndoAndRevert() throws IOException {
    loadAll("a");
    merge("one", "aa", "a");
    String entry = catalog.table("t").lineage().iterator().next().getId();
    catalog.update(tx -> new HeadWriter(tx, "t").markPurged());

    assertThat(undo(PARTIAL).message()).contains("purged");
    assertThatThrownBy(
            () -> catalog.update(tx -> new OutsideReplacements(tx, "t").revert(entry, false)))
        .hasMessageContaining("purged");
    merge("two", "aaa", "aa");
    undo("two");
    assertThat(live("t")).containsExactly("aa");
  }

  @ParameterizedTest
  @ValueSource(strings = {"overwritten", "emptied", "released"})
  void filteredRowsStayAwayOnceTheirTimesWere(String how) throws IOException {
    loadAll("a", "z");
    merge("zero", "aa", "a");
    rewrite("t", "one", List.of(named("t", "aa")), List.of(), 1);
    cleanUpAfter(Duration.ZERO);
    assertThat(undo(new UndoRequest("one", false, false, true)).refused()).isFalse();

    switch (how) {
      case "overwritten" ->
          catalog.update(tx -> new Reversal(tx, "t").blockUndoWithin(Range.atMost(100L)));
      case "emptied" -> delete("z");
      default -> delete(load("t", "late", 'a').getName());
    }
    assertThat(undo("one").message()).contains("may have dropped rows");
  }

  @Test
  void aLostInputOrATakenNameChangesNothing() throws IOException {
    loadAll("a", "b");
    SegmentRecord a = named("t", "a");
    merge("one", "aa", "a");
    merge("two", "bb", "b");
    load("t", "other", 1);
    merge("three", "b", "other");
    cleanUpAfter(Duration.ZERO);
    Files.writeString(root.resolve("Deleted_Segments/t/" + a.getFile()), "");

    assertThat(undo("one").message()).contains("Segment a is no longer in the table");
    assertThat(undo("two").message()).contains("Another segment named b");
    assertThat(live("t")).containsExactly("b", "aa", "bb");
    assertThatThrownBy(() -> undo("on")).isInstanceOf(NotFoundException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"t/", "Deleted_Segments/t/"})
  void aGoodOutputNeverMakesWayForADamagedInput(String folder) throws IOException {
    loadAll("a", "b");
    SegmentRecord a = named("t", "a");
    merge("one", "aa", "a");
    merge("one", "bb", "b");
    if (folder.startsWith("Deleted")) {
      cleanUpAfter(Duration.ZERO);
    }
    Files.writeString(root.resolve(folder + a.getFile()), "x");

    assertThat(undo("one").message()).contains("Segment a", "damaged");
    undo(PARTIAL);
    assertThat(live("t")).containsExactly("aa", "b");
  }

  @Test
  void aNameThatIsUsedAgainStandsForItsLastTask() throws IOException {
    loadAll("a", "b", "c");
    merge("one", "aa", "a");
    merge("one_1", "cc", "c");
    cleanUpAfter(Duration.ZERO);
    String first = "one@" + now.toEpochMilli();
    beginAndForget("one");
    merge("one", "aab", "aa", "b");

    undo("one");
    assertThat(live("t")).containsExactly("aa", "b", "cc");
    undo(first);
    assertThat(live("t")).containsExactly("a", "b", "cc");
    beginAndForget("one");
    assertThat(catalog.table("t").holds()).hasSize(2);
    assertThatThrownBy(() -> undo("one")).isInstanceOf(NotFoundException.class);
  }

  private void beginAndForget(String task) {
    catalog.update(tx -> tx.putTask(TaskRecord.newBuilder().setName(task).build()));
    catalog.update(tx -> tx.dropTask(task));
  }

  @Test
  void anErasureCoversWhatALeaderWithAFasterClockReplaced() throws IOException {
    loadAll("a");
    merge("one", "aa", "a");
    now = now.minusSeconds(30);

    assertThat(retention(store).erase("t")).isOne();
    assertThat(undo("one").message()).contains("purged");
  }

  @Test
  void anErasureTakesTheCopiesOfAnUndoThatWasCutOff() throws IOException {
    loadAll("a", "b");
    merge("one", "ab", "a", "b");
    cleanUpAfter(Duration.ZERO);
    metadata.failAfter(0, false);
    assertThatThrownBy(() -> undo("one")).isInstanceOf(OutcomeUnknownException.class);
    restart();

    assertThat(retention(store).erase("t")).isEqualTo(4);
    assertThat(root.resolve("t").toFile().list()).containsExactly(named("t", "ab").getFile());
  }

  @Test
  void aRunningTaskIsRefused() throws IOException {
    loadAll("a");
    merge("one", "aa", "a");
    catalog.update(
        tx -> {
          tx.putTask(TaskRecord.newBuilder().setName("one").build());
          tx.putSubtask(SubtaskRecord.newBuilder().setTask("one").setTable("t").build());
        });

    assertThat(undo("one").message()).contains("still running", "/tasks/task/one/cancel");
    assertThat(live("t")).containsExactly("aa");
  }

  @Test
  void retentionThatWakesAfterAnUndoRemovesNothingLive() throws IOException {
    loadAll("a", "b");
    merge("one", "ab", "a", "b");
    retention(storeWith("moveAllToTrash", () -> undo("one"))).runForAll();
    assertThat(live("t")).containsExactly("a", "b");

    merge("two", "ab", "a", "b");
    retention(store).runForAll();
    retention(storeWith("moveAllToTrash", () -> undo("two"))).runForAll();
    cleanUpAfter(Duration.ofDays(8));
    assertThat(live("t")).containsExactly("a", "b");
  }

  @Test
  void inputsThatAreRetiredDuringAnUndoAreCopiedAfterAll() throws IOException {
    loadAll("a");
    merge("one", "aa", "a");

    new Undo(catalog, storeWith("lostAmong", () -> cleanUpAfter(Duration.ZERO))).run(PLAIN);
    assertThat(live("t")).containsExactly("a");
  }

  @Test
  void aDeleteDuringAnUndoWinsAndNoCopyStays() throws IOException {
    loadAll("a");
    merge("one", "aa", "a");
    cleanUpAfter(Duration.ZERO);

    DeepStore racing = storeWith("duplicate", () -> delete("aa"));
    assertThat(new Undo(catalog, racing).run(PLAIN).refused()).isTrue();
    assertThat(live("t")).isEmpty();
    assertThat(root.resolve("t").toFile().list()).hasSize(1);
  }

  @Test
  void copiesThatASweepMayHaveTakenAreNotPublished() throws IOException {
    loadAll("a");
    merge("one", "aa", "a");
    cleanUpAfter(Duration.ZERO);

    DeepStore racing =
        storeWithAfter(
            "duplicate",
            () -> {
              now = now.plus(Duration.ofDays(4));
              retention(store).runForAll();
            });
    new Undo(catalog, racing).run(PLAIN);
    assertThat(live("t")).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUndoWhoseWriteIsCutOffCanBeRepeated(boolean lands) throws IOException {
    loadAll("a", "b");
    merge("one", "ab", "a", "b");
    cleanUpAfter(Duration.ZERO);
    metadata.failAfter(0, lands);
    assertThatThrownBy(() -> undo("one")).isInstanceOf(OutcomeUnknownException.class);

    restart();
    assertThat(live("t")).isEqualTo(lands ? List.of("a", "b") : List.of("ab"));
    assertThat(undo("one").refused()).isFalse();
    cleanUpAfter(Duration.ofDays(4));
    assertThat(live("t")).containsExactly("a", "b");
    assertThat(root.resolve("t").toFile().list()).hasSize(2);
  }

  @Test
  void onlyTheUndoneTimesAreHeld() throws IOException {
    loadAll("a", "c", "e", "g");
    merge("one", "ac", "a", "c");
    merge("one", "gg", "g");
    undo("one");
    loadAll("b", "h");

    assertThat(List.copyOf(catalog.table("t").liveSegments()))
        .filteredOn(segment -> WithheldSegments.reason(catalog.table("t"), segment).isPresent())
        .extracting(SegmentRecord::getName)
        .containsExactly("a", "b", "c", "g");
    catalog.update(tx -> new UndoHolds(tx, "t").release(task -> true));
    assertThat(WithheldSegments.any(catalog.table("t"))).isFalse();
    assertThat(undo("one").outcome()).isEqualTo(Outcome.ALREADY_UNDONE);
    cleanUpAfter(Duration.ofDays(7));
    assertThat(catalog.table("t").history().undos()).isEmpty();
  }

  @Test
  void historyOutlivesTheTrashAndGoesWithTheLastDescendant() throws IOException {
    loadAll("a", "b", "c");
    merge("one", "ab", "a", "b");
    merge("two", "abc", "ab", "c");
    cleanUpAfter(Duration.ZERO);
    cleanUpAfter(Duration.ofDays(7));
    restart();
    assertThat(catalog.table("t").history().retiredIds()).isEmpty();
    assertThat(undo(CASCADE).message()).contains("no longer in the table or in Deleted_Segments");

    SegmentHistory first = SegmentHistory.of(catalog.table("t"), "abc", 0, 3);
    assertThat(first.steps()).extracting(Replacement::task).containsExactly("two", "one");
    assertThat(first.steps().get(0).inputs().get(0).madeBy()).isEqualTo(first.steps().get(1).id());
    assertThat(first.inputCount()).isEqualTo(4);
    assertThat(first.nextOffset()).isEqualTo(3);
    SegmentHistory last = SegmentHistory.of(catalog.table("t"), "abc", 3, 3);
    assertThat(last.steps().get(0).inputs())
        .extracting(Input::source)
        .extracting("uri")
        .containsExactly("file:/b");
    assertThat(last.nextOffset()).isNull();

    delete("abc");
    cleanUpAfter(Duration.ZERO);
    assertThat(catalog.table("t").replacements()).isEmpty();
  }

  @Test
  void aDroppedTableLeavesNoHistory() throws IOException {
    loadAll("a", "b");
    merge("one", "aa", "a");
    merge("two", "bb", "b");
    cleanUpAfter(Duration.ZERO);
    undo("two");
    catalog.update(tx -> new DefinitionWriter(tx).dropTable("t"));

    restart();
    addTable("t");
    assertThatThrownBy(() -> undo("one")).isInstanceOf(NotFoundException.class);
  }
}
