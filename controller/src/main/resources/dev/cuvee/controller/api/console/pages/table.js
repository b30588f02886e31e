// One table: its timeline, the list of what the timeline shows, the picked segment and its tasks.

import { preview } from "../actions/preview.js";
import { schedule } from "../actions/tasks.js";
import { resume } from "../actions/undo.js";
import { get, path } from "../api.js";
import { h, patch } from "../dom.js";
import { plural } from "../format.js";
import { linkWith, pageIn, remember, taskAnchor } from "../links.js";
import { action, card, commands, empty, figures, heading, notice } from "../parts.js";
import { Timeline } from "../timeline/timeline.js";
import { loadReaders, readersCard } from "./readers.js";
import { segmentList } from "./segment-list.js";
import { segmentCard, segmentLoader } from "./segment.js";
import { healthBadges, totals } from "./tables.js";
import { taskGrid } from "./tasks.js";

const RECENT_TASKS = 5;
const SETTLE_MS = 120;

function notices({ summary: { name, configProblems, quarantined, parked }, holds }, [latest]) {
  return [
    ...configProblems.map((problem) => notice("bad", h("span", problem))),
    latest?.finishedMs === null && latest.problem && notice("warn", h("span", taskAnchor(latest.name), `: ${latest.problem}`)),
    quarantined + parked > 0 && notice("bad",
      h("span", quarantined > 0 && `${plural(quarantined, "segment")} cannot be read. `, parked > 0 && `${plural(parked, "subtask")} kept failing.`),
      h("a.button", { href: path`#/quarantine?table=${name}` }, "Open the quarantine")),
    holds.length > 0 && notice("warn",
      h("span", "Merging is held back for the times of what was undone: ", holds.map(({ task }, at) => [at > 0 && ", ", taskAnchor(task)]), "."),
      action("Resume", () => resume(name))),
  ];
}

function above(view, tasks) {
  const { summary, ladder } = view;
  const { name, attached } = summary;
  return [
    heading([h("span.long", name), healthBadges(summary)],
      !attached && h("a.button", { href: path`#/sql?table=${name}` }, "Query"),
      (attached || ladder.length > 0) && [action("Preview…", () => preview(name, attached), { changes: false }), action("Merge now", () => schedule(name, attached), { kind: "primary" })]),
    figures(...totals([summary])),
    notices(view, tasks.items),
    summary.levels.length === 0 && !attached && empty("No segments yet", h("p", "Load some files, and they show up here at once:"), commands(`bin/cuvee ingest ${name} FILE...`)),
  ];
}

function below({ summary: { name, attached, illSized, advice, addedKeys } }, tasks) {
  const keys = Object.entries(addedKeys).map(([key, value]) => `"${key}": "${value}"`);
  return [
    tasks.total > 0 && card(["Recent tasks", h("a.button", { href: path`#/tasks?table=${name}` }, "All tasks")], taskGrid(tasks.items.slice(0, RECENT_TASKS))),
    (attached || illSized > 0 || keys.length > 0) && card("Health", h("div.stack",
      h("p", illSized > 0 && `${plural(illSized, "segment")} could have a better size. `, advice),
      keys.length > 0 && [commands(keys.join(",\n")), h("p", h("code", `cuvee table health ${name} --apply`), " adds them.")])),
  ];
}

function windowIn({ from, to }) {
  const [firstMs, lastMs] = [Number(from), Number(to)];
  return firstMs < lastMs ? { firstMs, lastMs } : null;
}

/** Returns a function that calls `load` again only when its arguments have changed. */
function unlessSame(load) {
  let last = {};
  return async (...request) => {
    const key = JSON.stringify(request);
    if (key !== last.key) last = { key, answer: await load(...request) };
    return last.answer;
  };
}

export function tablePage(element, name) {
  const address = path`overview/tables/${name}`;
  const timeline = new Timeline({ onMove, onPick: (segment) => (location.hash = linkWith({ segment, history: null })) });
  const list = segmentList(timeline, onMove);
  const centre = h("div.centre", { hidden: true }, timeline.element, list.element);
  const [top, detail, bottom] = [h("div.stack"), h("div", { id: "segment" }), h("div.stack")];
  element.append(top, centre, detail, bottom);

  // The table's stamp is the last argument of each, so they cost nothing while it stands still.
  const blocksIn = unlessSame((window) => get(`${address}/timeline`, window));
  const segmentsIn = unlessSame((query) => get(`${address}/segments`, query));
  const segmentNamed = unlessSame(segmentLoader(name));
  const readersOf = unlessSame(() => loadReaders(name));
  let settling = null;
  let picked;

  /** The address and the data follow the picture once it has come to rest. */
  function onMove() {
    clearTimeout(settling);
    settling = setTimeout(() => {
      settling = null;
      remember({ from: timeline.chosen?.firstMs, to: timeline.chosen?.lastMs, filter: list.filter.value, page: null });
      dispatchEvent(new Event("changed"));
    }, SETTLE_MS);
  }

  return {
    close() {
      clearTimeout(settling);
      timeline.close();
    },
    async refresh(query) {
      if (settling === null) {
        timeline.choose(windowIn(query));
        list.filter.value = query.filter ?? "";
      }
      const [view, tasks] = await Promise.all([get(address), get("overview/tasks", { table: name })]);
      const { stamp, levels } = view.summary;
      const [{ blocks }, segments, segment, readers] = await Promise.all([
        blocksIn(timeline.wanted(), stamp),
        segmentsIn({ ...timeline.chosen, contains: query.filter, page: pageIn(query.page) }, stamp),
        query.segment && segmentNamed(query.segment, pageIn(query.history), view.summary.attached, stamp),
        readersOf(stamp),
      ]);
      centre.hidden = levels.length === 0;
      patch(top, above(view, tasks));
      timeline.show(view, blocks, query.segment);
      list.show(segments, query.segment);
      patch(detail, segment && segmentCard(segment));
      patch(bottom, below(view, tasks), readers && !view.summary.attached && readersCard(readers));
      if (segment && query.segment !== picked) detail.querySelector("dl, .notice").scrollIntoView({ block: "nearest" });
      picked = query.segment;
    },
  };
}
