// Draws a laid-out timeline on a canvas, in the theme's colours.

import { bytes, period, plural, sum, time } from "../format.js";
import { levelColour, levelName } from "../levels.js";
import { AXIS_HEIGHT, LANE_TITLE_HEIGHT } from "./layout.js";
import { ticks } from "./ticks.js";

const TICK_GAP = 84;

export const identity = (block) => block.name ?? `${block.level} ${block.span.firstMs}`;

function describe({ mergeType, bucketMs, roundingMs, bufferMs }) {
  const rounding = roundingMs === null ? "" : ` to ${period(roundingMs)}`;
  return `${mergeType.toLowerCase()}${rounding}, buckets of ${period(bucketMs)}${bufferMs > 0 ? `, buffer of ${period(bufferMs)}` : ""}`;
}

class Painter {
  constructor(canvas, scene, view) {
    const style = getComputedStyle(canvas);
    const colours = {};
    Object.assign(this, { scene, view, pen: canvas.getContext("2d"), font: style.fontFamily });
    this.colour = (name) => (colours[name] ??= style.getPropertyValue(name));
    this.levels = scene.lanes.map((lane) => lane.level);
    canvas.width = Math.round(scene.width * devicePixelRatio);
    canvas.height = Math.round((scene.height + AXIS_HEIGHT) * devicePixelRatio);
    canvas.style.height = `${scene.height + AXIS_HEIGHT}px`;
    this.pen.scale(devicePixelRatio, devicePixelRatio);
  }

  fill(colour, left, top, width, height, alpha = 1) {
    Object.assign(this.pen, { fillStyle: this.colour(colour), globalAlpha: alpha });
    this.pen.fillRect(left, top, width, height);
    this.pen.globalAlpha = 1;
  }

  /** Returns the width of the text. */
  write(text, x, y, { colour = "--muted", align = "left", size = 11, weight = 400 } = {}) {
    Object.assign(this.pen, { fillStyle: this.colour(colour), textAlign: align, font: `${weight} ${size}px ${this.font}` });
    this.pen.fillText(text, x, y);
    return this.pen.measureText(text).width;
  }

  /** The pixels of a span, cut to the picture. */
  reach({ firstMs, lastMs }) {
    const cut = (ms) => Math.max(0, Math.min(this.scene.width, this.scene.x(ms)));
    return [cut(firstMs), cut(lastMs + 1)];
  }

  axis() {
    const { window, width, height, x } = this.scene;
    for (const tick of ticks(window, width / TICK_GAP)) {
      const at = Math.round(x(tick.ms));
      this.fill("--line", at, 0, 1, height + 5, 0.55);
      if (at > 24 && at < width - 24) this.write(tick.text, at, height + 19, { align: "center" });
    }
  }

  band(span, colour, label, lane) {
    const [left, right] = this.reach(span);
    if (right <= left) return;
    this.fill(colour, left, lane.top, Math.max(2, right - left), lane.height, 0.13);
    if (right - left > 56) this.write(label, left + 6, lane.top + LANE_TITLE_HEIGHT + 8, { colour, weight: 600 });
  }

  buffer(lane, rung) {
    const [left, right] = this.reach({ firstMs: rung.dueBeforeMs, lastMs: this.view.nowMs });
    if (right <= left) return;
    const { pen } = this;
    pen.save();
    pen.beginPath();
    pen.rect(left, lane.top, right - left, lane.height);
    pen.clip();
    pen.beginPath();
    for (let x = left - lane.height; x < right; x += 8) {
      pen.moveTo(x, lane.top + lane.height);
      pen.lineTo(x + lane.height, lane.top);
    }
    Object.assign(pen, { strokeStyle: this.colour("--muted"), globalAlpha: 0.28 });
    pen.stroke();
    pen.restore();
    if (right - left > 48) this.write("buffer", (left + right) / 2, lane.floor - 6, { align: "center", colour: "--text", weight: 500 });
  }

  /** One that is out of view is named at the edge. */
  watermark(lane, ms) {
    const { width, x } = this.scene;
    const at = Math.round(x(ms));
    const style = { colour: "--watermark", weight: 600, align: "right" };
    const y = lane.top + LANE_TITLE_HEIGHT + 4;
    if (at < 0) return this.write(`‹ watermark ${time(ms)}`, 12, y, { ...style, align: "left" });
    if (at > width) return this.write(`watermark ${time(ms)} ›`, width - 12, y, style);
    this.fill("--watermark", 0, lane.floor + 2, at, 2);
    this.fill("--watermark", at - 1, y - 11, 2, lane.floor + 15 - y);
    return at > 80 ? this.write("watermark", at - 6, y, style) : this.write("watermark", at + 6, y, { ...style, align: "left" });
  }

  laneTitle(lane, rung) {
    const y = lane.top + 20;
    let x = 12;
    x += 8 + this.write(levelName(lane.level), x, y, { colour: "--text", size: 13, weight: 600 });
    const segments = sum(lane.boxes.map((box) => box.block), "segments");
    const facts = [rung && describe(rung), segments > 0 && `${plural(segments, "segment")} · peak ${bytes(lane.peakBytes)}`];
    this.write(facts.filter(Boolean).join(" · "), x, y, { size: 12 });
    this.fill("--line", 0, lane.top + lane.height - 1, this.scene.width, 1);
  }

  now() {
    const at = Math.round(this.scene.x(this.view.nowMs));
    this.fill("--muted", at, 0, 1, this.scene.height);
    this.write("now", at - 5, 20, { align: "right", weight: 600 });
  }

  box({ block, left, right, top, bottom }, alpha) {
    const [width, height] = [right - left, bottom - top];
    const [gap, rise] = [width > 3.5 ? 1 : 0, height > 3.5 ? 1 : 0];
    const { pen } = this;
    Object.assign(pen, { globalAlpha: alpha, fillStyle: this.colour(block.quarantined ? "--bad" : levelColour(block.level, this.levels)) });
    pen.beginPath();
    pen.roundRect(left + gap / 2, top + rise, width - gap + (gap ? 0 : 0.5), height - rise, gap * Math.min(3, width / 6));
    pen.fill();
    if (width > 56 && height > 20) this.write(bytes(block.bytes), (left + right) / 2, (top + bottom) / 2 + 4, { colour: block.level || block.quarantined ? "--surface" : "--on-loaded", align: "center", weight: 600 });
    if (block.quarantined) this.write("!", (left + right) / 2, top - 3, { colour: "--bad", align: "center", weight: 700, size: 13 });
    pen.globalAlpha = 1;
  }

  outline({ left, right, top, bottom }, colour) {
    Object.assign(this.pen, { strokeStyle: this.colour(colour), lineWidth: 2 });
    this.pen.strokeRect(left - 1, top - 1, right - left + 2, bottom - top + 2);
  }
}

/** A box that has gone flows into the new one that covers its time. */
function flowing(gone, progress) {
  const { from, to = from } = gone;
  const between = (side) => from[side] + (to[side] - from[side]) * progress;
  return { ...from, top: between("top"), bottom: between("bottom") };
}

/** `change` is null, or has the boxes that have `gone`, the `fresh` ones, and its `progress` up to 1. */
export function paint(canvas, scene, view, { marked, picked, change }) {
  const painter = new Painter(canvas, scene, view);
  const rungOf = (lane) => view.ladder.find((rung) => rung.level === lane.level);
  painter.axis();
  for (const lane of scene.lanes) {
    const isTop = lane.top === 0;
    if (rungOf(lane)) painter.buffer(lane, rungOf(lane));
    view.holds.flatMap((hold) => hold.spans).forEach((span) => painter.band(span, "--warn", isTop ? "held" : "", lane));
    view.running.forEach((span) => painter.band(span, "--busy", isTop ? "merging" : "", lane));
    painter.laneTitle(lane, rungOf(lane));
  }
  painter.now();
  scene.boxes.forEach((box) => painter.box(box, change?.fresh.has(identity(box.block)) ? change.progress : 1));
  change?.gone.forEach((gone) => painter.box(flowing(gone, change.progress), 1 - change.progress ** 3));
  for (const lane of scene.lanes) {
    const watermarkMs = rungOf(lane)?.watermarkMs ?? null;
    if (watermarkMs !== null) painter.watermark(lane, watermarkMs);
  }
  if (picked) painter.outline(picked, "--text");
  if (marked) painter.outline(marked, "--focus");
}
