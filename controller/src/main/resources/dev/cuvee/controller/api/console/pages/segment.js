// The picked segment: what it is, what it was made from, and the receipt of each step.

import { undo } from "../actions/undo.js";
import { get, path, send } from "../api.js";
import { h } from "../dom.js";
import { bytes, count, plural, span, time, words } from "../format.js";
import { levelName } from "../levels.js";
import { linkWith, taskAnchor } from "../links.js";
import { action, badge, card, figures, grid, notice, pager } from "../parts.js";

const INPUTS_PER_PAGE = 60;
const NO_HISTORY = { steps: [], inputCount: 0 };

function receipt({ mergeType, inputRows, outputRows, foldedRows, droppedRows, lines }) {
  const rest = [[foldedRows, "folded"], [droppedRows, "dropped"]].filter(([rows]) => rows !== "0");
  const telling = lines.filter((line) => !(line.figure === "null count" && line.before === "0" && line.after === "0"));
  return h("div.receipt",
    h("h4", "Receipt ", badge("good", "Checked at commit")),
    h("p", `${words(mergeType ?? "COPY")}: ${plural(inputRows, "row")} in = ${count(outputRows)} out`,
      rest.map(([rows, fate]) => ` + ${count(rows)} ${fate}`)),
    telling.length > 0 && grid([
      ["Metric", (line) => line.column], ["Figure", (line) => line.figure],
      ["Before", (line) => line.before ?? "–", "number"],
      ["After", (line) => [line.after ?? "–", line.allowedError && h("small", ` ± ${Number(line.allowedError).toPrecision(1)}`)], "number"],
    ], telling));
}

const input = ({ name, madeBy, source }) =>
  h("li", madeBy ? h("a", { href: linkWith({ segment: name, history: null }) }, name) : name,
    source && h("small", `${plural(source.rows, "row")} from ${source.uri}`));

const step = (made, position) => h("li.step", { "data-key": made.id }, h("details", { open: position === 0 },
  h("summary", `${plural(made.inputCount, "segment")} became ${count(made.outputCount)}`, h("small", ` at ${time(made.timeMs)}`)),
  h("div.halves",
    h("div",
      h("h4", "Inputs of ", made.task ? taskAnchor(made.task) : "an outside writer"),
      h("ul.inputs", { tabindex: 0, "aria-label": "Inputs" }, made.inputs.map(input))),
    made.receipt && receipt(made.receipt))));

async function historyOf(table, name, number) {
  try {
    const query = { limit: INPUTS_PER_PAGE, offset: (number - 1) * INPUTS_PER_PAGE };
    return await send("GET", path`segments/${table}/${name}/history`, { query, exact: true });
  } catch (error) {
    if (error.status === 404) return NO_HISTORY;
    throw error;
  }
}

/** Returns a function that loads a segment, with one page of its history. */
export function segmentLoader(table) {
  let known = {};
  return async (name, number, attached) => {
    const [live] = (await get(path`overview/tables/${table}/segments`, { name })).items;
    // A history is fixed, unless another file takes over the name.
    const holds = known.name === name && known.number === number && (!live || live.bytes === known.live?.bytes);
    known = { ...(holds ? known : attached ? NO_HISTORY : await historyOf(table, name, number)), table, name, number, live };
    return known;
  };
}

export function segmentCard({ table, name, number, live, source, steps, inputCount }) {
  const maker = live && number === 1 && steps[0]?.task;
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
