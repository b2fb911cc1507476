// Shapes as masks, in the original's pixels. A pixel belongs to a shape if its centre does.
import { Spans } from "./runs.js";

/** `spansAt(y)` gives the shape's [left, right] stretches at height y, in order. */
function rasterise({ width, height }, top, bottom, spansAt) {
  const spans = new Spans();
  const column = (x) => Math.min(width, Math.max(0, Math.ceil(x - 0.5)));
  for (let row = Math.max(0, Math.floor(top)); row < Math.min(height, bottom); row++) {
    for (const [left, right] of spansAt(row + 0.5)) {
      spans.add(row * width + column(left), row * width + column(right));
    }
  }
  return spans.mask();
}

/** Where the closed outline crosses height y, left to right, and in which direction. */
function crossings(corners, y) {
  const found = [];
  corners.forEach((a, i) => {
    const b = corners.at(i - 1);
    if (a.y <= y !== b.y <= y) {
      found.push({ x: a.x + ((y - a.y) * (b.x - a.x)) / (b.y - a.y), turn: Math.sign(b.y - a.y) });
    }
  });
  return found.sort((a, b) => a.x - b.x);
}

/** Filled by winding, so a lasso that overshoots its start has no hole there. */
export function polygon(size, corners) {
  const heights = corners.map((corner) => corner.y);
  return rasterise(size, Math.min(...heights), Math.max(...heights), (y) => {
    let winding = 0;
    return crossings(corners, y).flatMap(({ x, turn }, i, all) =>
      (winding += turn) ? [[x, all[i + 1].x]] : [],
    );
  });
}

/** An odd brush sits on a pixel and an even one on a corner, so each is round and never empty. */
export function brushCentre({ x, y }, diameter) {
  const snap = (value) => (diameter % 2 ? Math.floor(value) + 0.5 : Math.round(value));
  return { x: snap(x), y: snap(y) };
}

/** Everything that a round brush covers on its way from a to b. */
export function sweep(size, a, b, diameter) {
  const radius = diameter / 2;
  const length = Math.hypot(b.x - a.x, b.y - a.y) || 1;
  const across = { x: ((a.y - b.y) / length) * radius, y: ((b.x - a.x) / length) * radius };
  const beside = (point, side) => ({ x: point.x + side * across.x, y: point.y + side * across.y });
  const band = [beside(a, 1), beside(b, 1), beside(b, -1), beside(a, -1)];
  return rasterise(size, Math.min(a.y, b.y) - radius, Math.max(a.y, b.y) + radius, (y) => {
    const ends = crossings(band, y).map(({ x }) => x);
    for (const centre of [a, b]) {
      const half = Math.sqrt(radius ** 2 - (y - centre.y) ** 2);
      if (half > 0) ends.push(centre.x - half, centre.x + half);
    }
    return ends.length ? [[Math.min(...ends), Math.max(...ends)]] : [];
  });
}
