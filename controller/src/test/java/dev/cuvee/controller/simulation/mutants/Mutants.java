package dev.cuvee.controller.simulation.mutants;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.cuvee.controller.simulation.mutants.Mutant.without;

import java.util.List;
import java.util.Optional;

/** The safety checks, each with the edit that removes it. Run this in the module's folder. */
final class Mutants {
  private static final List<Mutant> ALL =
      List.of(
          // The commit
          without("epoch")
              .edit("ZooKeeperStore", "newToken(), epochVersion)", "newToken(), ANY_VERSION)")
              .edit("ZooKeeperStore", ".version() == epochVersion", ".version() >= 0"),
          without("attempt")
              .edit("Subtasks", "&& s.getAttempt() == attempt.getAttempt()", "")
              .edit("Subtasks", "|| subtask.getAttempt() != attempt.getAttempt()", ""),
          without("live-inputs")
              .edit(
                  "Subtasks",
                  "!table.isLive(input.getFile())",
                  "table.segment(input.getFile()).isEmpty()")
              .edit("SwapWriter", "!table.isLive(segment.getFile()) ||", ""),
          without("whole-commit")
              .edit(
                  "Transaction",
                  "changes.accept(nested);",
                  "try { changes.accept(nested); } catch (RuntimeException e) { changes.accept(this); }"),
          // Recovery
          without("journal-before-answer")
              .edit("Backups", "current.flush();", "")
              .edit(
                  "Backups",
                  "if (!confirm(term))",
                  "currentJournal().flush(); if (!confirm(term))"),
          without("journal-before-removal")
              .edit("Backups", "if (!confirm(term))", "if (!leads.getAsBoolean())"),
          without("term").edit("Backups", "leads.getAsBoolean() && term == term()", "true"),
          without("same-term")
              .edit("Backups", "&& term == term()", "")
              .fails("BackupsTest#aChangeOfAnEarlierTermIsNotConfirmed"),
          without("file-is-unnamed")
              .edit(
                  "Backups", "known.segment(file)).isPresent()", "known.segment(\"\")).isPresent()")
              .fails("BackupsTest#aFileThatTheCatalogNamesIsNotRemoved"),
          without("foreign-store")
              .edit("StoreOwnership", "setOnForeignStore(isForeign)", "setOnForeignStore(false)"),
          without("foreign-store-guard")
              .edit("Backups", "(forGood || !knows(state, table))", "false"),
          without("behind-journal")
              .edit("StoreOwnership", "file.last() > known.getSequence()", "false")
              .fails("BackupsTest#aCatalogThatIsBehindItsJournalDoesNotOwnTheStore"),
          without("generation-claim")
              .edit("Backups", "if (own.isEmpty())", "if (false)")
              .fails("BackupsTest#aRestorePassesOverACatalogWhoseFirstBackupLandedLate"),
          without("roll-forward").edit("NewestBackup", "changes.add(entry);", ""),
          without("gap-on-write")
              .edit("Journal", "getSequence() == storedThrough + 1", "getSequence() > 0"),
          without("gap-on-read")
              .edit("BackupFile", "first <= sequence + 1 &&", "")
              .fails("BackupsTest#aRestoreStopsAtAGapInTheJournal"),
          without("backup-before-purge")
              .edit("GuardedStore", "backups.release(table, file);", "")
              .fails("BackupsTest#theNewestBackupNeedsNoFileThatHasLeftTheTrash"),
          without("set-aside")
              .edit("RestoredFiles", "store.recovery().setAside(table.name(), file)", "{}")
              .fails("BackupsTest#aRestoreStopsAtAGapInTheJournal"),
          without("take-back")
              .edit("RestoredFiles", "store.recovery().takeBack(table.name(), file);", "")
              .fails("BackupsTest#aLaterRestoreTakesBackTheFilesThatAnEarlierOneSetAside"),
          without("restore-fence").edit("Restore", "tx.putIdentity(tx.state().identity());", ""),
          without("restored-sweeps").edit("Restore", ".markRestored()", ""),
          without("epoch-id")
              .edit(
                  "ZooKeeperStore",
                  "changes.add(new Update(incarnationPath, ByteString.EMPTY, ANY_VERSION));",
                  "")
              .fails(
                  "ZooKeeperStoreTest#aLeaderFromBeforeALossOfDataCannotWriteThoughItsVersionComesRound"),
          // Order and clocks
          without("coverage-by-version")
              .edit(
                  "TaskGenerator",
                  "segment.getFirstVersion() <= startVersion",
                  "segment.getPushMs() <= scheduledAt.toEpochMilli()"),
          without("inherited-version")
              .edit("SwapWriter", "inherited.orElse(ownFirstVersion)", "ownFirstVersion"),
          without("purge-bar")
              .edit("UndoBlockers", "table.wasPurgedAfter(", "false && table.wasPurgedAfter("),
          without("purge-bar-by-version")
              .edit(
                  "HeadWriter",
                  ".setPurgedThroughVersion(",
                  ".setPurgedThroughMs(tx.now().toEpochMilli()).setPurgedThroughVersion(")
              .edit(
                  "TableSnapshot",
                  "swap.getVersion() <= head.getPurgedThroughVersion()",
                  "swap.getTimestampMs() <= head.getPurgedThroughMs()"),
          without("sweeps").edit("HeadWriter", "head.getSweeps() + 1", "head.getSweeps()"),
          without("sweeps-on-undo")
              .edit("InputFiles", "sweeps != current.sweeps()", "false")
              .fails("UndoTest#copiesThatASweepMayHaveTakenAreNotPublished"),
          without("attempt-tag").edit("Orphans", "FileNames.hasTag(file, tag)", "false"),
          without("steady-clock")
              .edit(
                  "TaskQueue",
                  "InstantSource steadyClock) {",
                  "InstantSource unused) { InstantSource steadyClock = clock;")
              .fails("QueueClockTest#aStepBackDoesNotRenewASilentMinionsLease"),
          // Erasure
          without("erase-orphans")
              .edit("RetentionManager", "store.moveAllToTrash(table, orphans.among(stored));", ""),
          without("erase-outdated")
              .edit("RetentionManager", "Orphans.forErasure(", "Orphans.forSweep(")
              .fails("ErasuresTest#anErasureTakesTheOutputOfAnAttemptThatHasLostAnInput"),
          without("erase-incoming")
              .edit("RetentionManager", "TempFolder.clearAbandoned(tempDir);", "")
              .fails("ErasureTest#takesWhatAKilledControllerWasReceiving"),
          without("erase-after-load")
              .edit("Erasures", "if (isLoadRunning(step))", "if (false)")
              .fails("ErasuresTest#anErasureWaitsForARunningLoad"),
          without("erase-set-aside")
              .edit("Backups", "setAside > 0", "false")
              .fails("BackupsTest#anErasureWaitsForTheFilesThatWereSetAside"),
          without("erase-backups")
              .edit("Backups", "currentJournal().replaceHistory();", "")
              .fails("JournalTest#anErasureWaitsForTheAppendAndLeavesOneBackup"));

  private Mutants() {}

  /** The arguments choose mutants by name. The default is all. */
  public static void main(String[] args) throws Exception {
    List<String> chosen = List.of(args);
    List<String> names = ALL.stream().map(Mutant::name).toList();
    checkArgument(names.containsAll(chosen), "Choose among %s", names);
    boolean allNoticed = true;
    for (Mutant mutant : ALL) {
      if (chosen.isEmpty() || chosen.contains(mutant.name())) {
        Optional<String> verdict = MutantRun.run(mutant);
        allNoticed &= verdict.isPresent();
        System.out.printf(
            "Without the %s check: %s%n",
            mutant.name(),
            verdict.flatMap(text -> text.lines().findFirst()).orElse("NOTHING FAILS"));
      }
    }
    System.exit(allNoticed ? 0 : 1);
  }
}
