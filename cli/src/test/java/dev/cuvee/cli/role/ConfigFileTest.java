package dev.cuvee.cli.role;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfigFileTest {
  @TempDir Path folder;

  @Test
  void readsAFileAsEditorsSaveIt() throws IOException {
    Path file =
        Files.writeString(folder.resolve("c"), "\uFEFFa.b = 1 \r\n\r\n# note\r\nc=é\r\nd=\r\n");
    assertThat(ConfigFile.read(file)).isEqualTo(Map.of("a.b", "1", "c", "é"));
  }

  @Test
  void refusesUtf16RatherThanIgnoreEveryKey() throws IOException {
    Path file = Files.writeString(folder.resolve("c"), "a=1", UTF_16);
    assertThatThrownBy(() -> ConfigFile.read(file)).hasMessageContaining("not UTF-8");
  }
}
