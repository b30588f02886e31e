// The list beside a timeline. It has the same segments, and works by keyboard.

import { h, patch } from "../dom.js";
import { bytes, plural, span } from "../format.js";
import { levelColour, levelName } from "../levels.js";
import { linkWith } from "../links.js";
import { pager } from "../parts.js";

export function segmentList(timeline, onFilter) {
  const filter = h("input", { type: "search", placeholder: "Filter by name", "aria-label": "Filter the segments by name", oninput: onFilter });
  const [title, list, pages] = [h("h2"), h("ul.segments", { onkeydown }), h("div")];
  const links = () => [...list.querySelectorAll("a")];

  /** The list is one stop for Tab, and the arrow keys move within it. */
  function rove(to) {
    links().forEach((link) => (link.tabIndex = link === to ? 0 : -1));
  }

  function onkeydown(event) {
    const at = links().indexOf(document.activeElement);
    const next = links()[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links().length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    rove(next);
    next.focus();
  }

  function item(block, isPicked) {
    const [mark, unmark] = [() => timeline.point(block), () => timeline.point(null)];
    const facts = [levelName(block.level), plural(block.rows, "row"), bytes(block.bytes), block.quarantined > 0 && "quarantined"];
    return h("li", { "data-key": block.name }, h("a",
      {
        href: linkWith({ segment: block.name, history: null }), title: block.name, "aria-current": isPicked && "true",
        onfocus: mark, onblur: unmark, onpointerenter: mark, onpointerleave: unmark,
      },
      h("span.swatch", { style: `background: var(${block.quarantined ? "--bad" : levelColour(block.level, timeline.levels)})` }),
      h("span.when", block.span ? span(block.span) : block.name),
      h("small", facts.filter(Boolean).join(" · "))));
  }

  return {
    element: h("section.card.list", title, filter, list, pages),
    filter,
    show(segments, picked) {
      patch(title, `${plural(segments.total, "segment")}${timeline.chosen ? " in view" : ""}`);
      patch(list, segments.items.map((block) => item(block, block.name === picked)));
      rove(list.querySelector(":focus") ?? list.querySelector("[aria-current]") ?? links()[0]);
      patch(pages, pager(segments));
    },
  };
}
