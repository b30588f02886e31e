// The picture of a table: which window of time it shows, and what is marked in it.

import { h, patch } from "../dom.js";
import { bytes, count, HOUR, plural, SECOND, span, sum, time } from "../format.js";
import { levelName } from "../levels.js";
import { listen } from "./gestures.js";
import { boxAt, layOut } from "./layout.js";
import { identity, paint } from "./paint.js";

/** JavaScript's dates end here. */
const FARTHEST_MS = 8e15;
const CHANGE_MS = 800;
const HELP = "Drag or ← → to pan. Ctrl+wheel or + − to zoom, 0 for all.";

const stillness = matchMedia("(prefers-reduced-motion: reduce)");
const lengthOf = (window) => window.lastMs - window.firstMs;
const covers = (outer, inner) => outer.firstMs <= inner.firstMs && inner.firstMs <= outer.lastMs;

function widened({ firstMs, lastMs }, byMs) {
  const first = Math.max(-FARTHEST_MS, Math.min(FARTHEST_MS - SECOND, Math.floor(firstMs - byMs)));
  return { firstMs: first, lastMs: Math.max(first + SECOND, Math.min(FARTHEST_MS, Math.ceil(lastMs + byMs))) };
}

/** All segments, and the present if it is near. */
function wholeOf({ summary, nowMs, ladder }) {
  const spans = summary.levels.map((level) => level.span).filter(Boolean);
  if (spans.length === 0) return null;
  const all = { firstMs: Math.min(...spans.map((each) => each.firstMs)), lastMs: Math.max(...spans.map((each) => each.lastMs)) };
  if (nowMs > all.lastMs && nowMs - all.lastMs < lengthOf(all) / 2) all.lastMs = nowMs;
  return widened(all, Math.max(lengthOf(all) * 0.015, (ladder[0]?.bucketMs ?? 0) / 2) || HOUR);
}

export class Timeline {
  /** The window that the user chose, or null while the picture follows the whole table. */
  chosen = null;
  /** The names of the lanes, from the top. */
  levels = [];

  #canvas = h("canvas", { tabindex: 0, role: "application", "aria-roledescription": "timeline" });
  #range = h("span.muted");
  #tip = h("div.tip", { hidden: true });
  #resizes = new ResizeObserver(() => this.#redraw());
  #view = null;
  #blocks = [];
  #scene = null;
  #picked;
  #pointed = null;
  #change = null;
  #frame = 0;
  #onMove;

  constructor({ onMove, onPick }) {
    this.#onMove = onMove;
    const button = (text, label, onclick) => h("button", { onclick, "aria-label": label, title: label }, text);
    const key = (kind, text, title) => h("span", { title }, h(`span.key.${kind}`), text);
    this.element = h("section.card.timeline",
      h("h2", h("span", "Timeline ", this.#range), h("span.actions",
        button("−", "Zoom out", () => this.#zoom(2)), button("+", "Zoom in", () => this.#zoom(0.5)), button("All", "Show all", () => this.#move(null)))),
      h("div.picture", this.#canvas, this.#tip),
      h("p.legend",
        key("size", "height is size", "Segments that overlap in time are stacked. Each lane has its own scale."),
        key("watermark", "merged up to here", "All before a level's watermark is merged at that level."),
        key("buffer", "too recent to merge", "A bucket is due once the level's buffer has passed since its end."),
        h("span.help", HELP)));
    listen(this.#canvas, {
      pan: (share) => this.#pan(share),
      zoom: (factor, anchor) => this.#zoom(factor, anchor),
      fit: () => this.#move(null),
      hover: (event) => this.point(event && this.#blockAt(event)),
      click: (event) => {
        const block = this.#blockAt(event);
        if (block?.name) onPick(block.name);
        else if (block) this.#move(widened(block.span, lengthOf(block.span)));
      },
    });
    this.#resizes.observe(this.#canvas);
    addEventListener("themed", this.#redraw);
  }

  close() {
    this.#resizes.disconnect();
    removeEventListener("themed", this.#redraw);
  }

  choose(window) {
    this.chosen = window && widened(window, 0);
  }

  /** The window to load. It is wider than the picture, so that a pan has something to show. */
  wanted() {
    return this.chosen ? widened(this.chosen, lengthOf(this.chosen) / 2) : {};
  }

  show(view, blocks, picked) {
    const before = this.#view && this.#view.summary.stamp !== view.summary.stamp && !stillness.matches ? this.#blocks : null;
    const levelsBefore = this.levels;
    this.levels = [...new Set(["", ...view.ladder.map((rung) => rung.level), ...view.summary.levels.map(({ level }) => level)])];
    this.#view = view;
    this.#blocks = blocks;
    this.#picked = picked;
    this.element.hidden = this.#whole() === null;
    if (this.element.hidden) return;
    if (before) this.#change = this.#changeSince(levelsBefore, before);
    this.#canvas.setAttribute("aria-label", `${this.#inWords()} ${HELP} The list beside it has the same segments.`);
    this.#redraw();
  }

  /** Marks a block, or the group that it is drawn in. Null marks none. */
  point(block) {
    if (block === this.#pointed) return;
    this.#pointed = block;
    this.#redraw();
  }

  #whole = () => this.#view && wholeOf(this.#view);
  #window = () => this.chosen ?? this.#whole();
  #layOut = (levels, blocks) => layOut(levels, blocks, this.#window(), this.#canvas.clientWidth);
  #blockAt = (event) => (this.#scene && boxAt(this.#scene, event.offsetX, event.offsetY))?.block ?? null;

  #move(window) {
    this.choose(window);
    this.#pointed = this.#change = null;
    this.#redraw();
    this.#onMove();
  }

  #pan(share) {
    const { firstMs, lastMs } = this.#window();
    const byMs = Math.round((lastMs - firstMs) * share);
    this.#move({ firstMs: firstMs + byMs, lastMs: lastMs + byMs });
  }

  #zoom(factor, anchor = 0.5) {
    const window = this.#window();
    const length = Math.max(SECOND, lengthOf(window) * factor);
    const firstMs = window.firstMs + (lengthOf(window) - length) * anchor;
    this.#move({ firstMs, lastMs: firstMs + length });
  }

  #inWords() {
    return this.levels.map((level) => {
      const segments = sum(this.#blocks.filter((block) => block.level === level), "segments");
      const watermarkMs = this.#view.ladder.find((rung) => rung.level === level)?.watermarkMs ?? null;
      return `${levelName(level)}: ${plural(segments, "segment")}${watermarkMs === null ? "" : `, watermark ${time(watermarkMs)}`}.`;
    }).join(" ");
  }

  #changeSince(levels, blocks) {
    const [before, after] = [this.#layOut(levels, blocks).boxes, this.#layOut(this.levels, this.#blocks).boxes];
    const without = (boxes, others) => {
      const known = new Set(others.map((box) => identity(box.block)));
      return boxes.filter((box) => !known.has(identity(box.block)));
    };
    const fresh = without(after, before);
    const gone = without(before, after).map((from) => ({ from, to: fresh.find((box) => covers(box.block.span, from.block.span)) }));
    return { gone, fresh: new Set(fresh.map((box) => identity(box.block))), startMs: performance.now() };
  }

  #redraw = () => {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.#whole() && this.#canvas.clientWidth > 0) this.#draw();
    });
  };

  #draw() {
    const scene = (this.#scene = this.#layOut(this.levels, this.#blocks));
    const elapsed = this.#change ? (performance.now() - this.#change.startMs) / CHANGE_MS : 1;
    const change = elapsed < 1 ? { ...this.#change, progress: (1 - Math.cos(Math.PI * elapsed)) / 2 } : null;
    const marked = this.#pointed && this.#boxOf(this.#pointed);
    const picked = scene.boxes.find((box) => box.block.name === this.#picked);
    paint(this.#canvas, scene, this.#view, { marked, picked, change });
    patch(this.#range, `${time(scene.window.firstMs).slice(0, 16)} to ${time(scene.window.lastMs).slice(0, 16)} UTC`);
    this.#canvas.classList.toggle("pointing", Boolean(marked));
    this.#showTip(marked);
    if (change) this.#redraw();
  }

  #boxOf(block) {
    const { boxes } = this.#scene;
    const isGroupOf = ({ block: group }) => !group.name && group.level === block.level && covers(group.span, block.span);
    return block.span && (boxes.find((box) => identity(box.block) === identity(block)) ?? boxes.findLast(isGroupOf));
  }

  #showTip(box) {
    const tip = this.#tip;
    tip.hidden = !box;
    if (!box) return;
    const { name, segments, rows, quarantined, ...block } = this.#pointed;
    patch(tip,
      h("strong", name ?? `${count(segments)} segments: click to zoom in`),
      h("div", span(block.span)),
      h("div", `${levelName(block.level)} · ${plural(rows, "row")} · ${bytes(block.bytes)}`),
      quarantined > 0 && h("div.problem", name ? "Quarantined" : `${count(quarantined)} quarantined`));
    const left = Math.max(8, Math.min(this.#scene.width - tip.offsetWidth - 8, (box.left + box.right - tip.offsetWidth) / 2));
    const top = box.top > tip.offsetHeight + 8 ? box.top - tip.offsetHeight - 8 : box.bottom + 8;
    tip.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
  }
}
