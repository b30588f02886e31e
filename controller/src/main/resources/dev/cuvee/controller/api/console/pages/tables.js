import { get } from "../api.js";
import { h, patch } from "../dom.js";
import { bytes, count, percent, plural, shortCount, sum } from "../format.js";
import { pageIn, remember, tableLink } from "../links.js";
import { badge, bar, card, commands, empty, figures, grid, heading, pager } from "../parts.js";

const PAGE_SIZE = 50;

/** All that is worth a look in a table's summary. */
export function healthBadges(table) {
  const marks = [
    table.configProblems.length > 0 && badge("bad", "Unusable config"),
    table.quarantined > 0 && badge("bad", `${count(table.quarantined)} quarantined`),
    table.parked > 0 && badge("bad", `${count(table.parked)} parked`),
    table.openSubtasks > 0 && badge("busy", "Working"),
    table.holds > 0 && badge("warn", "Held"),
    table.illSized > 0 && badge("quiet", "Size advice"),
  ].filter(Boolean);
  return marks.length > 0 ? marks : table.levels.length === 0 ? badge("quiet", "Empty") : badge("good", "Healthy");
}

/** The totals of one table, or of all. */
export function totals(tables) {
  const levels = tables.flatMap((table) => table.levels);
  const [stored, saved] = [sum(levels, "bytes"), sum(tables, "savedBytes")];
  return [
    ["Segments", count(sum(levels, "segments"))],
    ["Rows", shortCount(sum(levels, "rows"))],
    ["Stored", bytes(stored)],
    [saved < 0 ? "Storage added" : "Storage saved", bytes(Math.abs(saved)), saved > 0 && percent(saved, stored + saved)],
    ["Rows saved", shortCount(sum(tables, "savedRows"))],
  ];
}

function mergedShare({ levels }) {
  const all = sum(levels, "segments");
  const merged = sum(levels.filter(({ level }) => level !== ""), "segments");
  return bar(`${count(merged)} of ${plural(all, "segment")} merged`, [[merged, "var(--level-0)"], [all - merged, "var(--loaded)"]]);
}

const COLUMNS = [
  ["Table", (table) => h("a.name", { href: tableLink(table.name) }, table.name)],
  ["Health", healthBadges],
  ["Merged", mergedShare],
  ["Segments", (table) => count(sum(table.levels, "segments")), "number"],
  ["Rows", (table) => count(sum(table.levels, "rows")), "number"],
  ["Stored", (table) => bytes(sum(table.levels, "bytes")), "number"],
  ["Saved", (table) => (table.savedBytes > 0 ? bytes(table.savedBytes) : "–"), "number"],
];

const urgency = (table) => (table.configProblems.length + table.quarantined + table.parked > 0 ? 2 : table.holds > 0 ? 1 : 0);

const firstSteps = () =>
  empty("No tables yet",
    h("p", "Make one from any CSV, JSON, Avro or Parquet file that has a time column. It shows up here at once."),
    commands(
      `export CUVEE_CONTROLLER=${new URL(".", location).href.slice(0, -1)}`,
      "bin/cuvee table create sales --from sales.csv --rollup 1h",
      "bin/cuvee ingest sales sales.csv",
      "bin/cuvee schedule sales --wait"),
    h("p.muted", "No file at hand? ", h("code", "bin/cuvee demo --serve"), " starts a cluster with sample data."));

export function tablesPage(element) {
  const filter = h("input", { type: "search", placeholder: "Filter by name", "aria-label": "Filter the tables by name", oninput });
  const content = h("div.stack");
  let tables = [];
  element.append(heading("Tables", filter), content);

  function oninput() {
    remember({ filter: filter.value, page: null });
    show(1);
  }

  function show(wantedPage) {
    filter.hidden = tables.length === 0;
    const found = tables.filter(({ name }) => name.toLowerCase().includes(filter.value.toLowerCase()));
    const pages = Math.ceil(found.length / PAGE_SIZE);
    const number = Math.max(1, Math.min(pages, wantedPage));
    patch(content, tables.length === 0 ? firstSteps() : [
      figures(["Tables", count(found.length)], ...totals(found)),
      card(null,
        found.length === 0
          ? h("p.muted", "No table has such a name.")
          : grid(COLUMNS, found.slice((number - 1) * PAGE_SIZE, number * PAGE_SIZE), (table) => table.name),
        pager({ number, pages, total: found.length })),
    ]);
  }

  return {
    everyMs: 2000,
    async refresh(query) {
      filter.value = query.filter ?? "";
      tables = (await get("overview/tables")).sort((a, b) => urgency(b) - urgency(a));
      show(pageIn(query.page));
    },
  };
}
