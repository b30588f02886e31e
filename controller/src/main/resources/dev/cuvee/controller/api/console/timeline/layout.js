// Where everything goes: a lane for each level, and in it a box for each block.
//
// A box spans its block's time, and its height is its bytes. Blocks that overlap in time are
// stacked. Each lane has a scale of its own, and one with less in it is drawn lower.

export const AXIS_HEIGHT = 26;
export const LANE_TITLE_HEIGHT = 34;
const USUAL_HEIGHT = 420;
const LEAST_LANE_HEIGHT = 110;
const FLOOR_GAP = 6;
const LEAST_WIDTH = 2;
const LEAST_HEIGHT = 2;
const LEAST_SHARE = 0.5;
/** Neighbours that overlap by less than this many pixels stand side by side. */
const SLACK = 1.5;

/** Puts each box in the lowest gap that it fits, and returns the height of the stack in bytes. */
function stack(boxes) {
  let beside = [];
  let peak = 1;
  for (const box of boxes) {
    beside = beside.filter((other) => other.clearFrom > box.left);
    let position = 0;
    box.base = 0;
    for (; position < beside.length && beside[position].base < box.base + box.block.bytes; position++) {
      box.base = Math.max(box.base, beside[position].base + beside[position].block.bytes);
    }
    beside.splice(position, 0, box);
    peak = Math.max(peak, box.base + box.block.bytes);
  }
  return peak;
}

function boxesIn(blocks, x, width) {
  // A segment of one instant needs some width, and gets more where there is room.
  const leastWidth = Math.max(LEAST_WIDTH, Math.min(4 * LEAST_WIDTH, width / blocks.length / 8));
  return blocks
    .map((block) => {
      const [left, right] = [x(block.span.firstMs), x(block.span.lastMs + 1)];
      const clearFrom = Math.max(right - Math.min(SLACK, (right - left) / 2), left + leastWidth - LEAST_WIDTH);
      return { block, left, right: Math.max(right, left + leastWidth), clearFrom };
    })
    .filter((box) => box.right > 0 && box.left < width)
    .sort((a, b) => a.left - b.left || b.block.bytes - a.block.bytes);
}

export function layOut(levels, blocks, window, width) {
  const x = (ms) => ((ms - window.firstMs) / (window.lastMs - window.firstMs)) * width;
  const height = Math.max(LEAST_LANE_HEIGHT, Math.round(USUAL_HEIGHT / Math.max(2.5, levels.length)));
  const lanes = levels.map((level, position) => {
    const boxes = boxesIn(blocks.filter((block) => block.level === level), x, width);
    const top = position * height;
    return { level, boxes, top, height, floor: top + height - FLOOR_GAP, peakBytes: stack(boxes) };
  });
  const highest = Math.max(...lanes.map((lane) => lane.peakBytes));
  for (const lane of lanes) {
    lane.peakHeight = (lane.floor - lane.top - LANE_TITLE_HEIGHT - 16) * Math.max(LEAST_SHARE, Math.sqrt(lane.peakBytes / highest));
    const perByte = lane.peakHeight / lane.peakBytes;
    for (const box of lane.boxes) {
      box.bottom = lane.floor - box.base * perByte;
      box.top = box.bottom - Math.max(LEAST_HEIGHT, box.block.bytes * perByte);
      box.left = Math.max(box.left, -4);
      box.right = Math.min(box.right, width + 4);
    }
  }
  return { lanes, x, window, width, height: lanes.length * height, boxes: lanes.flatMap((lane) => lane.boxes) };
}

/** The box at a point, or else the nearest one within a few pixels. */
export function boxAt({ boxes }, x, y) {
  const distance = (box) => Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));
  return boxes.reduce((best, box) => (distance(box) <= (best ? distance(best) : 6) ? box : best), null);
}
