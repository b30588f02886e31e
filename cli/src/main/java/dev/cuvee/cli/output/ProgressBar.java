package dev.cuvee.cli.output;

import java.io.PrintWriter;

/** One line that is drawn over itself, and wiped on closing. Threads may share it. */
public final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 30;
  private static final String WIPE_LINE = "\r\033[K";

  private final PrintWriter terminal;
  private final String label;
  private int shownPercent = -1;

  ProgressBar(PrintWriter terminal, String label) {
    this.terminal = terminal;
    this.label = label;
  }

  public synchronized void show(long done, long total) {
    int percent = (int) Math.min(100, 100 * done / Math.max(1, total));
    if (percent != shownPercent) {
      shownPercent = percent;
      int filled = WIDTH * percent / 100;
      terminal.printf(
          "%s%s [%s%s] %d%%",
          WIPE_LINE, label, "#".repeat(filled), " ".repeat(WIDTH - filled), percent);
      terminal.flush();
    }
  }

  @Override
  public synchronized void close() {
    terminal.print(WIPE_LINE);
    terminal.flush();
  }
}
