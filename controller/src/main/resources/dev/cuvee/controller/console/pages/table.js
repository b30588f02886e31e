// One table: its timeline, the list of what the timeline shows, the picked segment and its tasks.

import { preview } from "../actions/preview.js";
import { schedule } from "../actions/tasks.js";
import { resume } from "../actions/undo.js";
import { get, path } from "../api.js";
import { h, patch } from "../dom.js";
import { bytes, count, plural, span } from "../format.js";
import { levelColour, levelName } from "../levels.js";
import { linkWith, remember, taskLink } from "../links.js";
import { action, card, commands, empty, figures, heading, notice, pager } from "../parts.js";
import { Timeline } from "../timeline/timeline.js";
import { segmentCard } from "./segment.js";
import { healthBadges, totals } from "./tables.js";
import { taskGrid } from "./tasks.js";

const RECENT_TASKS = 5;
const SETTLE_MS = 120;

function notices({ summary, ladder, holds }) {
  const { name, quarantined, parked, illSized, advice } = summary;
  const link = (href, text) => h("a.button", { href }, text);
  return [
    quarantined + parked > 0 && notice("bad",
      [quarantined > 0 && `${plural(quarantined, "segment")} cannot be read.`, parked > 0 && `${plural(parked, "subtask")} kept failing.`].filter(Boolean).join(" "),
      link(path`#/quarantine?table=${name}`, "Open the quarantine")),
    holds.map(({ task }) => notice("warn",
      h("span.long", h("a", { href: taskLink(task) }, task), " was undone, so its times are not merged."),
      action("Resume", () => resume(name, task)))),
    ladder.length === 0 && illSized > 0 && notice("quiet", advice),
  ];
}

function healthCard({ name, illSized, advice }) {
  return illSized > 0 && card("Health",
    h("p", `${plural(illSized, "segment")} could have a better size. ${advice} `, h("code", `cuvee table health ${name}`), " has the details."));
}

function windowIn({ from, to }) {
  const [firstMs, lastMs] = [Number(from), Number(to)];
  return firstMs < lastMs ? { firstMs, lastMs } : null;
}

export function tablePage(element, name) {
  const address = path`overview/tables/${name}`;
  const timeline = new Timeline({ onMove, onPick: (segment) => (location.hash = linkWith({ segment, history: null })) });
  const filter = h("input", { type: "search", placeholder: "Filter by name", "aria-label": "Filter the segments by name", oninput: onMove });
  const [top, listTitle, list, listPager, detail, bottom] =
    [h("div.stack"), h("h2"), h("ul.segments"), h("div"), h("div", { id: "segment" }), h("div.stack")];
  const centre = h("div.centre", { hidden: true }, timeline.element, h("section.card.list", listTitle, filter, list, listPager));
  const loaded = new Map();
  let settling = null;
  let picked;
  element.append(top, centre, detail, bottom);

  /** The address and the data follow the picture once it has come to rest. */
  function onMove() {
    clearTimeout(settling);
    settling = setTimeout(() => {
      settling = null;
      remember({ from: timeline.chosen?.firstMs, to: timeline.chosen?.lastMs, filter: filter.value, page: null });
      dispatchEvent(new Event("changed"));
    }, SETTLE_MS);
  }

  /** Asks again only if the table, or what is asked, has changed. */
  async function cached(part, key, load) {
    const text = JSON.stringify(key);
    if (loaded.get(part)?.text !== text) loaded.set(part, { text, value: await load() });
    return loaded.get(part).value;
  }

  function listItem(block) {
    const [mark, unmark] = [() => timeline.point(block), () => timeline.point(null)];
    return h("li", { "data-key": block.name }, h("a",
      { href: linkWith({ segment: block.name, history: null }), title: block.name, "aria-current": block.name === picked && "true",
        onfocus: mark, onblur: unmark, onpointerenter: mark, onpointerleave: unmark },
      h("span.swatch", { style: `background: var(${block.quarantined ? "--bad" : levelColour(block.level, timeline.levels)})` }),
      h("span.when", block.span ? span(block.span) : block.name),
      h("small", `${levelName(block.level)} · ${plural(block.rows, "row")} · ${bytes(block.bytes)}${block.quarantined ? " · quarantined" : ""}`)));
  }

  /** The list is one stop for Tab, and the arrow keys move within it. */
  function rove(to) {
    list.querySelectorAll("a").forEach((link) => (link.tabIndex = link === to ? 0 : -1));
  }

  list.onkeydown = (event) => {
    const links = [...list.querySelectorAll("a")];
    const at = links.indexOf(document.activeElement);
    const next = links[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    rove(next);
    next.focus();
  };

  function showList(segments) {
    patch(listTitle, `${plural(segments.total, "segment")}${timeline.chosen ? " in view" : ""}`);
    patch(list, segments.items.map(listItem));
    rove(list.querySelector(":focus") ?? list.querySelector("[aria-current]") ?? list.querySelector("a"));
    patch(listPager, pager(segments));
  }

  function showAround(view, tasks) {
    const { summary, ladder } = view;
    patch(top,
      heading([h("span.long", name), healthBadges(summary)],
        h("a.button", { href: path`#/sql?table=${name}` }, "Query"),
        ladder.length > 0 && [action("Preview…", () => preview(name), { changes: false }), action("Merge now", () => schedule(name), { kind: "primary" })]),
      figures(...totals([summary])),
      tasks.items[0]?.finishedMs === null && tasks.items[0].problem && notice("warn", tasks.items[0].problem),
      notices(view),
      summary.levels.length === 0 && empty("No segments yet", h("p", "Load some files, and they show up here at once:"), commands(`cuvee ingest ${name} FILE...`)));
    patch(bottom,
      tasks.total > 0 && card(["Recent tasks", h("a.button", { href: path`#/tasks?table=${name}` }, "All")], taskGrid(tasks.items.slice(0, RECENT_TASKS))),
      ladder.length > 0 && healthCard(summary));
  }

  return {
    close() {
      clearTimeout(settling);
      timeline.close();
    },
    async refresh(query) {
      if (settling === null) {
        timeline.choose(windowIn(query));
        filter.value = query.filter ?? "";
      }
      const [view, tasks] = await Promise.all([get(address), get("overview/tasks", { table: name })]);
      const { stamp, levels } = view.summary;
      const drawn = timeline.wanted();
      const listed = { ...timeline.chosen, contains: query.filter, page: query.page };
      const [{ blocks }, segments] = await Promise.all([
        cached("timeline", [stamp, drawn], () => get(`${address}/timeline`, drawn)),
        cached("list", [stamp, listed], () => get(`${address}/segments`, listed)),
        query.segment && cached("segment", [stamp, query.segment, query.history, location.hash], async () =>
          patch(detail, await segmentCard(name, query.segment, Number(query.history) || 1))),
      ]);
      centre.hidden = levels.length === 0;
      showAround(view, tasks);
      const isNewPick = query.segment !== picked;
      picked = query.segment;
      timeline.show(view, blocks, picked);
      showList(segments);
      if (!picked) {
        loaded.delete("segment");
        patch(detail);
      } else if (isNewPick) {
        detail.querySelector("dl, .notice").scrollIntoView({ block: "nearest" });
      }
    },
  };
}
