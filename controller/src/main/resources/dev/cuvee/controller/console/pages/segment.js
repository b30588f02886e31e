// The picked segment: what it is, what it was made from, and the receipt of each step.

import { undo } from "../actions/undo.js";
import { get, path, send } from "../api.js";
import { h } from "../dom.js";
import { bytes, count, plural, span, time, words } from "../format.js";
import { levelName } from "../levels.js";
import { linkWith, taskLink } from "../links.js";
import { action, badge, card, figures, grid, notice, pager } from "../parts.js";

const INPUTS_PER_PAGE = 60;

function receipt({ mergeType, inputRows, outputRows, foldedRows, droppedRows, lines }) {
  const rest = [[foldedRows, "folded"], [droppedRows, "dropped"]].filter(([rows]) => rows !== "0");
  return h("div.receipt",
    h("h4", "Receipt ", badge("good", "Checked at commit")),
    h("p", `${words(mergeType ?? "COPY")}: ${plural(inputRows, "row")} in = ${count(outputRows)} out`,
      rest.map(([rows, fate]) => ` + ${count(rows)} ${fate}`)),
    lines.length > 0 && grid([
      ["Metric", (line) => line.column], ["Figure", (line) => line.figure],
      ["Before", (line) => line.before ?? "–", "number"],
      ["After", (line) => [line.after ?? "–", line.allowedError && h("small", ` ± ${Number(line.allowedError).toPrecision(1)}`)], "number"],
    ], lines));
}

const input = ({ name, madeBy, source }) =>
  h("li", madeBy ? h("a", { href: linkWith({ segment: name, history: null }) }, name) : name,
    source && h("small", `${plural(source.rows, "row")} from ${source.uri}`));

const step = (made) => h("li.step", { "data-key": made.id },
  h("h3",
    h("span", `${plural(made.inputCount, "segment")} became ${count(made.outputCount)}`,
      h("small", ` at ${time(made.timeMs)}, by `, made.task ? h("a", { href: taskLink(made.task) }, made.task) : "an outside writer"))),
  h("div.halves",
    h("div", h("h4", "Inputs"), h("ul.inputs", { tabindex: 0, "aria-label": "Inputs" }, made.inputs.map(input))),
    made.receipt && receipt(made.receipt)));

async function historyOf(table, name, number) {
  try {
    const query = { limit: INPUTS_PER_PAGE, offset: (number - 1) * INPUTS_PER_PAGE };
    return await send("GET", path`segments/${table}/${name}/history`, { query, exact: true });
  } catch (error) {
    if (error.status === 404) return { steps: [], inputCount: 0 };
    throw error;
  }
}

export async function segmentCard(table, name, number) {
  const [{ items: [live] }, { source, steps, inputCount }] =
    await Promise.all([get(path`overview/tables/${table}/segments`, { name }), historyOf(table, name, number)]);
  const maker = number === 1 && steps[0]?.task;
  return card(
    [h("span.long", name), h("span.actions",
      maker && action("Undo its task…", () => undo(maker)),
      h("a.button", { href: linkWith({ segment: null, history: null }) }, "Close"))],
    h("div.stack",
      live
        ? figures(["Level", levelName(live.level)], live.span && ["Time (UTC)", span(live.span)], ["Rows", count(live.rows)], ["Size", bytes(live.bytes)])
        : notice("quiet", "The table has no live segment of this name. It may have been merged, undone or deleted."),
      live?.quarantined > 0 && notice("bad", h("span", "Its file cannot be read. See the ", h("a", { href: path`#/quarantine?table=${table}` }, "quarantine"), ".")),
      source && h("p.long", "Loaded from ", h("code", source.uri), ` at ${time(source.loadedMs)}, with SHA-256 `, h("code", source.sha256), "."),
      steps.length > 0 && h("ol.steps", { "aria-label": "Lineage, latest step first" }, steps.map(step)),
      pager({ number, pages: Math.ceil(inputCount / INPUTS_PER_PAGE), total: inputCount }, "history")));
}
