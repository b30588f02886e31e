import { get, path, send } from "../api.js";
import { h, patch } from "../dom.js";
import { count, duration, plural } from "../format.js";
import { linkWith, place } from "../links.js";
import { card, grid, heading, notice } from "../parts.js";

const MOST_ROWS = 1000;
const NEAREST = "The nearest query that works: ";
const NUMERIC = new Set(["INT", "LONG", "FLOAT", "DOUBLE", "BIG_DECIMAL"]);

const quoted = (name) => `"${name.replaceAll('"', '""')}"`;
const text = (value) => (Array.isArray(value) ? `[${value.map(text).join(", ")}]` : typeof value === "string" ? value : JSON.stringify(value));

const segmentsQuery = (table) => `select $segmentName, count(*) from ${quoted(table)} group by 1 order by 1`;

async function examples(table) {
  const metrics = (await get(path`tables/${table}/schema`)).metricFieldSpecs ?? [];
  const sums = metrics.filter(({ dataType }) => NUMERIC.has(dataType)).slice(0, 2).map(({ name }) => `, sum(${quoted(name)})`);
  return [
    `select count(*)${sums.join("")} from ${quoted(table)}`,
    `select * from ${quoted(table)} limit 20`,
    segmentsQuery(table),
  ];
}

/** A rollup's refusal ends in a query that works, which is one click away. */
function failure({ message }, run) {
  const [cause, nearest] = message.split(NEAREST);
  return nearest === undefined
    ? notice("bad", h("pre", message))
    : [notice("warn", h("span", cause)),
      card("The nearest query that works", h("pre", nearest), h("div.run", h("button", { onclick: () => run(nearest) }, "Run it")))];
}

function result({ resultTable, exceptions, notes = [] }, run, tookMs) {
  if (exceptions?.length > 0) return exceptions.map((exception) => failure(exception, run));
  const { dataSchema: { columnNames, columnDataTypes }, rows } = resultTable;
  const columns = columnNames.map((name, at) => [
    name,
    (row) => (row[at] === null ? h("span.null", "null") : text(row[at])),
    NUMERIC.has(columnDataTypes[at]) ? "number value" : "value",
  ]);
  const cut = rows.length > MOST_ROWS ? `, of which the first ${count(MOST_ROWS)} are shown` : "";
  return [
    notes.map((note) => notice("warn", h("span", note))),
    card(null, h("p.muted", { role: "status" }, `${plural(rows.length, "row")} in ${duration(tookMs)}${cut}`), grid(columns, rows.slice(0, MOST_ROWS))),
  ];
}

/** A query in the address is shown and not run, since anyone can send a link. */
export function sqlPage(element) {
  const editor = h("textarea", { rows: 5, spellcheck: "false", "aria-label": "Query", placeholder: "select count(*) from …", onkeydown });
  const aligns = h("input", { type: "checkbox", id: "align" });
  const suggestions = h("div.examples");
  const answer = h("div.stack", { id: "answer" });
  let inAddress = null;
  let running = null;
  let hasExamples = false;

  function onkeydown(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  }

  async function run(sql = editor.value) {
    if (sql.trim() === "") return editor.focus();
    editor.value = inAddress = sql;
    if (place().query.q !== sql) history.pushState(null, "", linkWith({ q: sql }));
    running?.abort();
    const { signal } = (running = new AbortController());
    patch(answer, h("p.muted", { role: "status" }, "Running…"));
    const startMs = performance.now();
    try {
      const body = { sql, queryOptions: `alignTimeBounds=${aligns.checked}` };
      patch(answer, result(await send("POST", "sql", { body, exact: true, signal }), run, performance.now() - startMs));
    } catch (error) {
      if (!signal.aborted) patch(answer, error.body?.exceptions ? result(error.body, run) : notice("bad", error.message));
    }
  }

  element.append(
    heading("SQL"),
    card(null, editor, h("div.run", h("button.primary", { onclick: () => run() }, "Run"), h("span.muted", "or Ctrl+Enter"),
      h("label.muted", { title: "Move a time bound that lies inside a rolled-up step to its border" }, aligns, " Align time bounds"), suggestions)),
    answer);
  return {
    everyMs: 5000,
    close: () => running?.abort(),
    async refresh({ table }) {
      const { q = "" } = place().query;
      if (q !== inAddress) {
        if (q !== "" || inAddress !== null) editor.value = q;
        inAddress = q;
        running?.abort();
        patch(answer);
      }
      const example = hasExamples ? null : (table ?? (await get("tables")).tables[0]);
      if (!example) return;
      patch(suggestions, (await examples(example)).map((sql) => h("button.plain", { onclick: () => run(sql), title: sql }, sql)));
      hasExamples = true;
    },
  };
}
