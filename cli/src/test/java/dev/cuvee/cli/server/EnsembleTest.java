package dev.cuvee.cli.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cuvee.format.InvalidInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnsembleTest {
  @TempDir Path folder;

  @Test
  void aBareHostGetsTheUsualPorts() {
    assertThat(ensemble("a, b:1:2,[::1]", "3").members())
        .containsExactly("a:2888:3888", "b:1:2", "[::1]:2888:3888");
  }

  @ParameterizedTest
  @CsvSource({
    "'a:2181,b:2181', 1, zookeeper.ensemble",
    "'a,a,b', 1, zookeeper.ensemble",
    "'', 1, zookeeper.ensemble",
    "'a,b,c', 4, zookeeper.id",
    "'a,b,c', '', zookeeper.id"
  })
  void aMistakeNamesItsSetting(String members, String id, String key) {
    assertThatThrownBy(() -> ensemble(members, id))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith("setting " + key);
  }

  @Test
  void aMembersFolderServesNoOtherServer() throws IOException {
    ensemble("a,b,c", "1").configure(new Properties(), folder, false);
    assertThatThrownBy(() -> ensemble("a,b,c", "2").configure(new Properties(), folder, false))
        .hasMessageContaining("server 1, not 2");
    assertThatThrownBy(() -> ZooKeeperServer.start(folder, "127.0.0.1", 0, Optional.empty()))
        .hasMessageContaining("belongs to an ensemble");
  }

  private static Ensemble ensemble(String members, String id) {
    return Ensemble.from(Map.of("zookeeper.ensemble", members, "zookeeper.id", id)).orElseThrow();
  }
}
