package dev.cuvee.ingest.guess;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cuvee.format.schema.DataType;
import dev.cuvee.format.segment.SegmentSummary;
import dev.cuvee.format.table.SchemaJson;
import dev.cuvee.format.table.TableConfig;
import dev.cuvee.ingest.FileReaders;
import dev.cuvee.ingest.SegmentBuilder;
import dev.cuvee.ingest.rows.InputFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableProposalTest {
  @TempDir Path folder;

  @Test
  void aSampleNeedsNoSchema() throws IOException {
    assertThat(sample("{\"a\":1,\"b\":[\"x\"]}\n{\"A\":2.5}\n{\"c\":1}"))
        .extracting(
            SampledColumn::name,
            SampledColumn::typeInFile,
            SampledColumn::isList,
            SampledColumn::hasGaps,
            SampledColumn::firstCells,
            SampledColumn::distinct)
        .containsExactly(
            tuple("a", DataType.DOUBLE, false, true, List.of("1", "2.5"), Set.of("1", "2.5")),
            tuple("b", DataType.STRING, true, true, List.of("x"), Set.of("x")),
            tuple("c", DataType.LONG, false, true, List.of(), Set.of("1")));
    assertThat(sample("Sales, by day\n\nday;price;note\n2024-03-01;1,5;a,b,c,d,e\n"))
        .extracting(SampledColumn::name)
        .containsExactly("day", "price", "note");
  }

  @Test
  void theProposedTableLoadsItsFile() throws IOException {
    InputFile file = file("day;shop;amount\n13/04/2024;7;1.250,50\n01/05/2024;8;1.500\n");
    ColumnChoices choices =
        new ColumnChoices(
            null,
            List.of("shop"),
            List.of(),
            Map.of(),
            Map.of(),
            List.of(),
            MergeChoices.Extras.NONE);

    TableProposal proposal = new TableProposal("sales", List.of(file), "auto", Map.of(), choices);
    JsonNode configs =
        proposal.configs(MergeChoices.parse(List.of(), "0d", "1d", null, choices.extras()));

    assertThat(proposal.readerSettings())
        .isEqualTo(Map.of("timePattern", "d/M/yyyy", "decimalSeparator", ","));
    TableConfig table =
        TableConfig.parse(
            configs.get("offline").toString(), SchemaJson.parse(configs.get("schema").toString()));
    assertThat(table.segmentSchema().metrics()).containsExactly("amount");
    SegmentSummary loaded =
        new SegmentBuilder(table, "auto", Map.of())
            .build(file, "upload:sales", folder.resolve("segment"))
            .summary();
    assertThat(loaded.ledger().metrics().get("amount").sum()).isEqualByComparingTo("2750.5");
    assertThat(Instant.ofEpochMilli(loaded.time().endMs())).isEqualTo("2024-05-01T00:00:00Z");
  }

  private List<SampledColumn> sample(String content) throws IOException {
    ColumnChoices none =
        new ColumnChoices(
            null, List.of(), List.of(), Map.of(), Map.of(), List.of(), MergeChoices.Extras.NONE);
    return Sampler.read(
            List.of(file(content)), new FileReaders("auto", Map.of(), Map.of()), none, 2)
        .columns(null);
  }

  private InputFile file(String content) throws IOException {
    return InputFile.of(Files.writeString(folder.resolve("input"), content));
  }
}
