// Shows what a merge would do and lose, and offers to begin it.

import { send } from "../api.js";
import { h } from "../dom.js";
import { bytes, count, span } from "../format.js";
import { dialog, figures, grid, notice } from "../parts.js";
import { schedule } from "./tasks.js";

const MOST_LINES = 12;

const interval = ({ startMs, endMs }) => span({ firstMs: startMs, lastMs: endMs - 1 });
const change = (before, after, format) => `${format(before)} → ${after === null ? "?" : format(after)}`;
const segments = (of) => change(of.inputSegments, of.estimatedOutputSegments, count);
const rows = (of) => change(of.inputRows, of.estimatedOutputRows, count);
const size = (of) => change(of.inputBytes, of.estimatedOutputBytes, bytes);

const listing = (title, columns, items, total) => total > 0 && [
  h("h3", title),
  grid(columns, items.slice(0, MOST_LINES)),
  total > MOST_LINES && h("p.muted", `And ${count(total - MOST_LINES)} more.`),
];

const questions = (title, phrases) => phrases.length > 0 && [h("h3", title), h("ul", phrases.map((phrase) => h("li", phrase)))];

function describe(plan) {
  const loses = (loss) => loss.mergeType !== "CONCAT" || loss.filter !== null || loss.roundedTo !== null || loss.erasedColumns.length > 0;
  return [
    plan.subtasks === 0
      ? h("p", "Nothing is due.")
      : figures(["Segments", segments(plan)], [plan.exact ? "Rows" : "Rows, estimated", rows(plan)], ["Size, estimated", size(plan)]),
    plan.losses.map((loss) => notice(loses(loss) ? "warn" : "quiet", h("span", h("strong", `${loss.level}: `), loss.description.join(" ")))),
    questions("Still answered, as the loaded rows would", plan.questions.answered),
    questions("Refused, unless the query reads only raw rows", plan.questions.refused),
    questions("Answered differently, with no error", plan.questions.changed),
    listing("What would be merged", [
      ["Bucket (UTC)", interval], ["Level", (bucket) => bucket.level],
      ["Segments", segments, "number"], ["Rows", rows, "number"], ["Size", size, "number"],
    ], plan.buckets, plan.bucketCount),
    listing("What waits", [
      ["Buckets (UTC)", interval], ["Level", (stretch) => stretch.level], ["Why", (stretch) => stretch.explanation, "wrap"],
    ], plan.waiting, plan.waitingCount),
    plan.notes.map((note) => h("p.muted", note)),
  ];
}

export async function preview(table, attached) {
  const shown = dialog(`What a merge of ${table} would do`);
  send("POST", "tasks/preview", { query: { tableName: table } }).then(
    (plan) => {
      shown.show(describe(plan));
      if (plan.subtasks > 0) shown.offer("Merge now", "primary");
    },
    (error) => shown.show(notice("bad", error.message)));
  if (await shown.answer) await schedule(table, attached);
}
