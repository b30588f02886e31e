package dev.cuvee.it;

import static dev.cuvee.it.Browser.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.sun.net.httpserver.HttpServer;
import dev.cuvee.cli.client.ControllerClient;
import dev.cuvee.format.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.JavascriptExecutor;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** The console of a whole cluster, in Chromium. Each test has a table of its own. */
@Tag("browser")
@SuppressWarnings("NullAway.Init") // start() sets the fields
class ConsoleIT {
  /** A segment's name may not have angle brackets, but it may have all this. */
  private static final String MARKUP = "&lt;img src=x&gt; ' onclick='alert(1) #%41+é&a=b";

  @TempDir static Path folder;
  private static Launcher cuvee;
  private static Browser browser;
  private static String url;
  private static ControllerClient rest;

  @BeforeAll
  static void start() throws Exception {
    Browser.skipUnlessAsked();
    cuvee = new Launcher(folder);
    CuveeProcess cluster = cuvee.run("start", "--port", 0, "--data-dir", folder.resolve("data"));
    browser = new Browser(folder.resolve("profile"));
    url = cluster.address();
    rest = new ControllerClient(url);
    assertThat(cluster.out()).contains("The console is at " + url + "/");
  }

  @AfterAll
  static void stop() {
    if (cuvee != null) {
      cuvee.close();
    }
    if (browser != null) {
      browser.close();
    }
  }

  @AfterEach
  void theBrowserHasNoComplaint() {
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  void theTutorialIsFollowedLiveAndItsQueryRuns() throws Exception {
    Tutorial tutorial = new Tutorial(cuvee, url);
    browser.open(url);
    tutorial.addTable();
    browser.click("main", "pageViews");
    browser.sees("main", "No segments yet", "cuvee ingest pageViews");
    tutorial.load();
    timelineShows("as loaded: 2 segments. 1day: 0 segments.");
    browser.find(".readers summary").click();
    browser.sees(
        ".readers", "Spark 4.1 (tested)", "cuvee.uri=" + url + "/iceberg", "DuckDB (not tried)");
    browser.screenshot("readers");
    ((JavascriptExecutor) browser.driver()).executeScript("scrollTo(0, 0)");
    eventually(() -> assertThat(pixelsOf("--loaded")).isPositive());
    assertThat(pixelsOf("--level-0")).isZero();

    tutorial.merge();
    timelineShows("as loaded: 0 segments. 1day: 1 segment, watermark 2024-05-07 00:00.");
    eventually(() -> assertThat(pixelsOf("--loaded")).isZero());
    eventually(() -> assertThat(pixelsOf("--level-0")).isPositive());
    browser.sees(".figures", "Rows 4", "Rows saved 6");

    WebElement canvas = browser.find("canvas");
    Actions mouse = new Actions(browser.driver());
    mouse.moveToElement(canvas, 0, canvas.getSize().getHeight() / 2 - 50).perform();
    browser.sees(".tip", "merged_1day_", "2024-05-06 – 2024-05-07", "4 rows");
    mouse.click().perform();
    browser.sees(
        "#segment", "2 segments became 1", "10 rows in = 4 out + 6 folded", "views sum 60 60");
    browser.screenshot("segment");

    browser.click("main", "Query");
    query("select viewedAt, page, views, slowestMs from pageViews order by 1, 2");
    browser.sees("#answer", "4 rows", "2024-05-06 09:00:00.0 /home 29 420");
    browser.screenshot("sql");
    browser.driver().navigate().back();
    browser.driver().navigate().back();
    browser.sees("#segment", "2 segments became 1");
  }

  @Test
  void aSwitchedTableRefusesWithAQueryThatWorksAndNotesMovedBounds() throws IOException {
    create("tills", "01 10:05,a,1", "01 10:10,a,2");
    browser.open(url + "/#/tables/tills");
    browser.sees("main", "keepAnswers", "cuvee table health tills --apply");
    rest.put("/tables/tills", rest.get("/tables/tills/health").path("config"));
    browser.click("main", "Preview");
    browser.sees("dialog", "Still answered", "count(*)", "Refused", "on a metric: n");
    browser.screenshot("questions");
    browser.click("dialog", "Merge now");
    timelineShows("as loaded: 0 segments. 1day: 1 segment");

    browser.click("main", "Query");
    String sql = "select count(*) + 40 as n from tills where soldAt >= '2024-03-01 10:07'";
    query(sql);
    browser.sees("#answer", "lies inside", "The nearest query that works");
    browser.screenshot("refusal");
    browser.click("#answer", "Run it");
    browser.sees("#answer", "1 row", "n 42");
    browser.find("#align").click();
    query(sql);
    browser.sees("#answer", "was moved to 2024-03-01T10:00:00Z", "n 42");
  }

  @Test
  void aMergeIsPreviewedBegunUndoneAndResumed() throws IOException {
    create("orders", "01 10:05,a,1", "01 10:10,a,2", "02 09:00,b,4");
    browser.open(url + "/#/tables/orders");
    browser.click("main", "Preview");
    browser.sees("dialog", "Segments 3 → 2", "Rows 3 → 2", "rounded down to 1h");
    browser.screenshot("preview");
    assertThat(rest.get("/tasks/MergeRollupTask/orders/state")).isEmpty();
    browser.click("dialog", "Merge now");
    timelineShows("as loaded: 0 segments. 1day: 2 segments");
    browser.click("main", "Merge now");
    browser.sees("#toasts", "Nothing is due");
    String first = rest.get("/tasks/MergeRollupTask/orders/state").fieldNames().next();

    load("orders", "late", "01 10:20,a,8");
    timelineShows("as loaded: 1 segment.");
    browser.click("main", "Merge now");
    timelineShows("as loaded: 0 segments.");

    browser.open(url + "/#/tasks/" + first);
    browser.sees("main", "Completed", "2 of 2", "Minion_embedded");
    browser.click("main", "Undo");
    browser.sees("dialog", "went into 1 later task", "4 segments, 4 rows");
    browser.screenshot("undo");
    browser.click("dialog", "Close");
    browser.seesNo("dialog");
    assertThat(live("orders")).hasSize(2);
    browser.click("main", "Undo");
    browser.click("dialog", "Undo 2 tasks");
    browser.sees("h1", "Undone");
    assertThat(live("orders")).hasSize(4);

    browser.click("main", "orders");
    timelineShows("as loaded: 4 segments.");
    browser.screenshot("held");
    browser.click("main", "Resume");
    browser.seesNo("main .notice.warn");
    browser.click("main", "Merge now");
    timelineShows("as loaded: 0 segments.");
  }

  @Test
  void aQuarantinedSegmentIsRetriedAndAnotherDropped() throws IOException {
    create("damaged", "01 10:00,a,1", "02 10:00,a,2", "03 10:00,a,4");
    Path first = Path.of(URI.create(live("damaged").at("/0/uri").asText()));
    byte[] whole = Files.readAllBytes(first);
    Files.write(first, new byte[3]);
    Files.delete(Path.of(URI.create(live("damaged").at("/1/uri").asText())));
    rest.post("/tables/damaged/verify");

    browser.open(url + "/#/tables/damaged");
    browser.sees("main", "2 segments cannot be read");
    browser.screenshot("damaged");
    browser.click("main", "Open the quarantine");
    browser.sees("main", "bytes instead of " + whole.length, first.toUri().toString());
    browser.screenshot("quarantine");
    browser.click("tbody", "Retry");
    browser.sees("#toasts", "Released 0 segments", "still cannot be read");
    Files.write(first, whole);
    browser.click("tbody", "Retry");
    browser.sees("#toasts", "Released 1 segment");
    browser.seesNo("tbody tr:nth-child(2)");
    browser.click("tbody", "Drop");
    browser.click("dialog", "Drop 1 row");
    browser.sees("main", "Nothing is set aside");
    assertThat(new Tutorial(cuvee, url).rows("select sum(n) from damaged")).isEqualTo("[[5]]");
  }

  @Test
  void theKeyboardAloneZoomsPicksAndMerges() throws IOException {
    create("keys", "01 10:00,a,1", "05 10:00,a,2", "09 10:00,a,4");
    browser.open(url);
    browser.sees("main", "keys");
    browser.tabTo("keys");
    browser.press(Keys.ENTER);
    timelineShows("as loaded: 3 segments.");
    browser.tabTo("as loaded");
    browser.press("+");
    browser.sees(".list", "1 segment in view", "2024-03-05");
    browser.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ARROW_RIGHT);
    browser.sees(".list", "1 segment in view", "2024-03-09");
    browser.driver().navigate().refresh();
    browser.sees(".list", "1 segment in view", "2024-03-09");

    browser.tabTo("as loaded");
    browser.press("0");
    browser.sees(".list", "3 segments");
    browser.tabTo("2024-03-01");
    browser.press(Keys.ARROW_DOWN);
    load("keys", "early", "02 10:00,a,8");
    browser.sees(".list", "4 segments");
    assertThat(browser.focused()).startsWith("2024-03-05");
    browser.press(Keys.ENTER);
    browser.sees("#segment", "part1", "Loaded from");

    browser.tabTo("Preview");
    browser.press(Keys.ENTER);
    browser.sees("dialog", "Segments 4 → 4");
    browser.press(Keys.ESCAPE);
    browser.seesNo("dialog");
    browser.press(Keys.ENTER);
    browser.sees("dialog", "Segments 4 → 4");
    browser.tabTo("Merge now");
    browser.press(Keys.ENTER);
    timelineShows("as loaded: 0 segments.");
  }

  @Test
  void markupInNamesAndValuesStaysText() throws IOException {
    create("marked");
    load("marked", MARKUP, "01 10:00,<b>bold</b>,1");
    browser.open(url + "/#/tables/marked");
    browser.find(".segments a").click();
    browser.sees("#segment", MARKUP, "Rows 1");
    browser.click("main", "Merge now");
    timelineShows("1day: 1 segment");
    browser.find(".segments a").click();
    browser.sees(".inputs", MARKUP);

    browser.click("nav", "SQL");
    query("select shop as \"<i>x</i>\" from marked");
    browser.sees("#answer", "<i>x</i> <b>bold</b>");
    browser.seesNo("main b, main i");
    query("select \"<b>absent</b>\" from marked");
    browser.sees("#answer .notice", "<b>absent</b>");
    browser.seesNo("main b");

    assertThat(browser.complaints()).isEmpty();
    assertThat(
            browser.script(
                "try { document.body.innerHTML = '<b>'; } catch (e) { return e.message; }"))
        .contains("TrustedHTML");
    assertThat(browser.complaints()).allMatch(line -> line.contains("TrustedHTML"));
  }

  @Test
  void aLinkedQueryWaitsToBeRunAndShows64BitsExactly() {
    browser.open(url + "/#/sql?q=select+9223372036854775807,+[-9007199254740993],+null,+'1e5'");
    eventually(
        () -> assertThat(browser.find("textarea").getDomProperty("value")).startsWith("select"));
    assertThat(browser.text("#answer")).isEmpty();
    browser.click("main", "Run");
    browser.sees("#answer tbody", "9223372036854775807 [-9007199254740993] null 1e5");
  }

  @Test
  void everySectionOpensInTheDarkAndAnUnknownNameIsExplained() throws IOException {
    browser.open(url + "/#/minions");
    browser.sees("main", "Minion_embedded", "busy");
    String light = browser.find("body").getCssValue("background-color");
    browser.find(".half-moon").click();
    assertThat(browser.find("body").getCssValue("background-color")).isNotEqualTo(light);
    for (String section : List.of("Tables", "Tasks", "Minions", "Quarantine", "SQL")) {
      browser.click("nav", section);
      browser.sees("h1", section);
      browser.screenshot("dark-" + section);
    }
    browser.find(".half-moon").click();

    browser.open(url + "/#/tables/absent");
    browser.sees("main", "Table 'absent' not found");
    assertThat(browser.complaints()).allMatch(line -> line.contains("404"));
  }

  @Test
  void anotherSiteMayLinkToTheConsoleButNotFrameOrDriveIt() throws IOException {
    create("linked", "01 10:00,a,1");
    byte[] page =
        """
        <link rel="icon" href="data:,">
        <a href="%1$s/#/tables/linked">Look</a> <iframe src="%1$s/"></iframe>
        <form method="post" action="%1$s/tasks/schedule?tableName=linked"><button>Send</button></form>
        """
            .formatted(url)
            .getBytes(UTF_8);
    HttpServer site =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    site.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().add("Content-Type", "text/html");
          exchange.sendResponseHeaders(200, page.length);
          exchange.getResponseBody().write(page);
          exchange.close();
        });
    site.start();
    try {
      String other = "http://localhost:" + site.getAddress().getPort();
      browser.open(other);
      eventually(() -> assertThat(browser.complaints()).anyMatch(l -> l.contains("ancestors")));
      browser.click("body", "Send");
      browser.sees("body", "A page of another site may not call this server");
      assertThat(rest.get("/tasks/MergeRollupTask/linked/state")).isEmpty();
      browser.open(other);
      browser.click("body", "Look");
      timelineShows("as loaded: 1 segment.");
      assertThat(browser.complaints())
          .allMatch(line -> line.matches("(?s).*(403|favicon|ancestors).*"));
    } finally {
      site.stop(0);
    }
  }

  private static void timelineShows(String words) {
    eventually(
        () -> assertThat(browser.find("canvas").getDomAttribute("aria-label")).contains(words));
  }

  /** How many of the canvas's pixels have that colour of the theme. */
  private static int pixelsOf(String colour) {
    return Integer.parseInt(
        browser.script(
            """
            const canvas = document.querySelector("canvas");
            const { width, height } = canvas;
            const pen = new OffscreenCanvas(width + 1, height).getContext("2d");
            pen.drawImage(canvas, 1, 0);
            pen.fillStyle = getComputedStyle(canvas).getPropertyValue(arguments[0]);
            pen.fillRect(0, 0, 1, 1);
            const pixels = new Uint32Array(pen.getImageData(0, 0, width + 1, height).data.buffer);
            return pixels.filter((pixel) => pixel === pixels[0]).length - 1;
            """,
            colour));
  }

  private static void query(String sql) {
    WebElement editor = browser.find("textarea");
    editor.clear();
    editor.sendKeys(sql, Keys.chord(Keys.CONTROL, Keys.ENTER));
  }

  /** A table that rolls each day up by the hour, with a segment for each row. */
  private static void create(String table, String... rows) throws IOException {
    rest.post(
        "/tableConfigs",
        Json.tree(
            """
            {"tableName": "%1$s",
             "schema": {"schemaName": "%1$s",
               "dimensionFieldSpecs": [{"name": "shop", "dataType": "STRING"}],
               "metricFieldSpecs": [{"name": "n", "dataType": "LONG"}],
               "dateTimeFieldSpecs": [{"name": "soldAt", "dataType": "TIMESTAMP",
                 "format": "TIMESTAMP", "granularity": "1:SECONDS"}]},
             "offline": {"tableName": "%1$s", "tableType": "OFFLINE",
               "segmentsConfig": {"timeColumnName": "soldAt"},
               "task": {"taskTypeConfigsMap": {"MergeRollupTask": {"1day.mergeType": "rollup",
                 "1day.bucketTimePeriod": "1d", "1day.roundBucketTimePeriod": "1h"}}}}}
            """
                .formatted(table)));
    for (int i = 0; i < rows.length; i++) {
      load(table, "part" + i, rows[i]);
    }
  }

  /** The row begins with a day of March 2024. */
  private static void load(String table, String segment, String row) throws IOException {
    String naming =
        JsonNodeFactory.instance
            .objectNode()
            .put("inputFormat", "csv")
            .put("segmentNameGenerator.type", "fixed")
            .put("segmentNameGenerator.configs.segment.name", segment)
            .toString();
    rest.send(
        "POST",
        "/ingestFromFile?tableNameWithType=%s_OFFLINE&batchConfigMapStr=%s"
            .formatted(table, ControllerClient.encode(naming)),
        "text/csv",
        body -> body.write(("soldAt,shop,n\n2024-03-" + row).getBytes(UTF_8)));
  }

  private static JsonNode live(String table) throws IOException {
    return rest.get("/tables/" + table + "/snapshot").path("segments");
  }
}
