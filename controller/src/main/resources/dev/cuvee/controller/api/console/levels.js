// The names and colours of merge levels, alike on every page.

const COLOURS = 4;

export const levelName = (level) => level || "as loaded";

/** Takes the names of a table's levels, in order. The last one has the deepest colour. */
export function levelColour(level, order) {
  const merged = order.filter((each) => each !== "");
  return level === "" ? "--loaded" : `--level-${(merged.length - 1 - merged.indexOf(level) + COLOURS) % COLOURS}`;
}
