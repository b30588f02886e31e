package dev.cuvee.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteWebDriver;

/** A headless Chromium from the PATH. Each step waits until the page lets it succeed. */
final class Browser implements AutoCloseable {
  private static final Path SCREENSHOTS = Path.of("integration-tests/target/screenshots");
  private static final int MOST_TAB_STOPS = 80;

  private final ChromeDriverService service;
  private final RemoteWebDriver driver;

  Browser(Path profile) throws IOException {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--window-size=1360,1100",
                "--user-data-dir=" + profile);
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "WARNING"));
    service =
        new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build();
    service.start();
    driver = new RemoteWebDriver(service.getUrl(), options, /* enableTracing= */ false);
  }

  static void skipUnlessAsked() {
    boolean asked = Boolean.getBoolean("browser");
    if (!asked) {
      System.out.println("Skipping a browser test: it needs -Dbrowser, chromium and chromedriver.");
    }
    assumeTrue(asked, "-Dbrowser is set");
  }

  /** Loads the page anew, even if only its fragment differs. */
  void open(String url) {
    driver.get("about:blank");
    driver.get(url);
  }

  RemoteWebDriver driver() {
    return driver;
  }

  /** What the elements show, with one space for any gap. */
  String text(String css) {
    return script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText).join(' ')"
            + ".replace(/\\s+/g, ' ').trim()",
        css);
  }

  void sees(String css, String... texts) {
    eventually(() -> assertThat(text(css)).contains(texts));
  }

  void seesNo(String css) {
    eventually(() -> assertThat(driver.findElements(By.cssSelector(css))).isEmpty());
  }

  WebElement find(String css) {
    eventually(() -> assertThat(driver.findElement(By.cssSelector(css)).isDisplayed()).isTrue());
    return driver.findElement(By.cssSelector(css));
  }

  /** Clicks the first link or button whose text begins so, inside what {@code css} selects. */
  void click(String css, String text) {
    By control = By.xpath(".//*[self::a or self::button][starts-with(., '%s')]".formatted(text));
    eventually(() -> driver.findElement(By.cssSelector(css)).findElement(control).click());
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  /** Presses Tab until the text or label in focus begins so. Each stop must show its focus. */
  void tabTo(String text) {
    for (int stop = 0; !focused().startsWith(text); stop++) {
      assertThat(stop).as("Tab stops before %s", text).isLessThan(MOST_TAB_STOPS);
      press(Keys.TAB);
      assertThat(
              script(
                  "const e = document.activeElement;"
                      + " return e === document.body || getComputedStyle(e).outlineStyle"))
          .as("the outline of %s", focused())
          .isNotEqualTo("none");
    }
  }

  String focused() {
    return script(
        "const e = document.activeElement;"
            + " return e.matches('body, main') ? '' : e.ariaLabel ?? e.innerText");
  }

  String script(String script, Object... arguments) {
    return Objects.toString(driver.executeScript(script, arguments));
  }

  /** The warnings and errors in the browser's log since the last call. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  /** For people to look at; nothing compares them. */
  void screenshot(String name) throws IOException {
    Files.write(
        Files.createDirectories(SCREENSHOTS).resolve(name + ".png"),
        driver.getScreenshotAs(OutputType.BYTES));
  }

  static void eventually(ThrowingRunnable check) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(check);
  }

  @Override
  public void close() {
    driver.quit();
    service.stop();
  }

  private static File onPath(String program) {
    return Splitter.on(File.pathSeparator)
        .splitToStream(Objects.requireNonNull(System.getenv("PATH")))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new AssertionError(program + " is not on the PATH"));
  }
}
