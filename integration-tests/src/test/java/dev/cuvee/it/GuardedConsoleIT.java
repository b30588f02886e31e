package dev.cuvee.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The console on a standby, in a cluster that has users but neither a minion nor a broker. */
@Tag("browser")
class GuardedConsoleIT {
  private static final String PASSWORD = "pässword: one";
  private static final String READERS_TOKEN = "a-token-for-reading";
  private static final String ADMINS_TOKEN = "a-token-for-changing";

  @TempDir Path folder;

  @Test
  void usersSignInAndAreToldWhatIsMissing() throws Exception {
    Browser.skipUnlessAsked();
    try (Launcher cuvee = new Launcher(folder);
        Browser browser = new Browser(folder.resolve("profile"))) {
      String zk = cuvee.run("zookeeper", "--port", 0, "--data-dir", folder.resolve("zk")).address();
      CuveeProcess leader = controller(cuvee, zk, 0);
      String leaderUrl = leader.address();
      CuveeProcess standby = controller(cuvee, zk, 0);

      browser.open(standby.address() + "/#/minions");
      signIn(browser, "ann", "wrong");
      browser.sees("main", "The credentials are missing or wrong");
      browser.screenshot("sign-in");
      signIn(browser, "", READERS_TOKEN);
      browser.sees("main", "No minion is connected");
      browser.click("nav", "Tables");
      browser.sees("main", "No tables yet", "cuvee table create", standby.address());
      browser.screenshot("no-tables");

      createSales(cuvee, leaderUrl);
      aReaderPreviewsButCannotMerge(browser);
      browser.click("#top", "Sign out");
      signIn(browser, "ann", PASSWORD);
      anAdminBeginsATaskThatNobodyRunsAndCancelsIt(browser);
      assertThat(browser.complaints()).allMatch(line -> line.contains("status of 401"));

      browser.click("nav", "SQL");
      browser.click("main", "select count");
      browser.sees("#answer", "No broker answers");
      standby.kill();
      browser.sees("#trouble", "The controller does not answer");
      browser.screenshot("gone");
      controller(cuvee, zk, URI.create(standby.address()).getPort()).address();
      browser.seesNo("#trouble .notice");
    }
  }

  private static void aReaderPreviewsButCannotMerge(Browser browser) {
    browser.click("main", "sales");
    browser.sees("#top", "Read-only");
    browser.click("main", "Merge now");
    browser.sees("#toasts", "This user may only read");
    browser.click("main", "Preview");
    browser.sees("dialog", "What would be merged");
    browser.press(Keys.ESCAPE);
  }

  private static void anAdminBeginsATaskThatNobodyRunsAndCancelsIt(Browser browser)
      throws Exception {
    browser.click("main", "Merge now");
    browser.sees("main .notice", "No connected minion");
    browser.click("main", "MergeRollupTask");
    browser.sees("main", "Not started", "Waiting");
    browser.screenshot("task");
    browser.click("main", "Cancel");
    browser.click("dialog", "Cancel the task");
    browser.sees("h1", "Aborted");
  }

  private static void signIn(Browser browser, String user, String secret) {
    browser.find("[name=user]").clear();
    browser.find("[name=secret]").clear();
    browser.find("[name=user]").sendKeys(user, Keys.TAB, secret, Keys.ENTER);
  }

  private void createSales(Launcher cuvee, String url) throws Exception {
    Path csv = Files.writeString(folder.resolve("a.csv"), "time,shop,n\n2024-03-01 10:00,x,1\n");
    Map<String, String> admin = Map.of("CUVEE_CONTROLLER", url, "CUVEE_AUTH_TOKEN", ADMINS_TOKEN);
    cuvee.runWith(admin, "table", "create", "sales", "--from", csv, "--rollup", "1h").succeeds();
    cuvee.runWith(admin, "ingest", "sales", csv).succeeds();
  }

  private CuveeProcess controller(Launcher cuvee, String zk, int port) throws Exception {
    String settings =
        """
        security.user.ann.password=%s
        security.user.ann.token=%s
        security.user.ann.role=admin
        security.user.bob.token=%s
        """
            .formatted(PASSWORD, ADMINS_TOKEN, READERS_TOKEN);
    Path config = Files.writeString(folder.resolve("users.properties"), settings);
    Path store = folder.resolve("segments");
    return cuvee.run(
        "controller", "--config", config, "--zk", zk, "--port", port, "--data-dir", store);
  }
}
