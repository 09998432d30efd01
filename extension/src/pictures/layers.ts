// Runs in the webview: lays a picture out in the layers that it comes with, from the top down.
import { Graph, graphlib, layout } from "@dagrejs/dagre";
import type { Picture } from "../server/protocol";
import {
  type Area,
  type Arrow,
  around,
  type Box,
  bendsOf,
  framesOf,
  GAP,
  type Layout,
  type Point,
  TITLE_HEIGHT,
} from "./layout";

const BOXES_IN_A_ROW = 5;
const LANE_WIDTH = 7;
// Beyond what the fullest row needs, so that the others' arrows can run straight.
const SLACK = 1.15;

/** The boxes, and where each arrow passes the rows between its ends. */
interface Placed {
  boxes: Map<string, Area>;
  lanes: Map<Arrow, Area[]>;
}

/** Each layer's boxes, a few to a row. */
function rowsOf(picture: Picture): Box[][] {
  const members = framesOf(picture);
  return picture.layers.flatMap((title) => {
    const boxes = members.get(title) ?? [];
    const length = Math.ceil(boxes.length / BOXES_IN_A_ROW);
    return Array.from({ length }, (_, row) => boxes.filter((_, at) => at % length === row));
  });
}

/** dagre takes no ranks, but it makes each edge as short as it is allowed to be. */
function withFewCrossings(picture: Picture, sizes: Map<string, Area>): Placed {
  const graph = new Graph({ multigraph: true }).setGraph({ ranksep: 34 });
  const rowOf = new Map(rowsOf(picture).flatMap((boxes, row) => boxes.map(({ id }) => [id, row] as const)));
  for (const { id } of picture.boxes) graph.setNode(id, { ...(sizes.get(id) as Area) });
  const descent = ({ source, target }: Arrow) => (rowOf.get(target) ?? 0) - (rowOf.get(source) ?? 0);
  const edges = picture.arrows.filter(descent).map((arrow, at) => {
    const [v, w] = descent(arrow) < 0 ? [arrow.target, arrow.source] : [arrow.source, arrow.target];
    return [arrow, { v, w, name: `${at}` }] as const;
  });
  for (const [arrow, edge] of edges) graph.setEdge(edge, { minlen: Math.abs(descent(arrow)) });
  // Each part hangs from one unseen node, which no module's path can be taken for.
  const tops = graphlib.alg.components(graph).map((ids) => [...rowOf].find(([id]) => ids.includes(id)));
  graph.setNode("/", { width: 0, height: 0 });
  for (const [id, row] of tops.filter((top) => top !== undefined)) graph.setEdge("/", id, { minlen: row + 1 });
  layout(graph);

  const boxes = new Map(picture.boxes.map(({ id }) => [id, graph.node(id) as Area]));
  const heights = new Map([...boxes.values()].map(({ y, height }) => [y, height]));
  const lanes = edges.map(([arrow, edge]) => {
    const points: Point[] = graph.edge(edge).points?.slice(1, -1) ?? [];
    const passed = points
      .filter(({ y }) => heights.has(y))
      .map((at) => ({ ...at, width: 0, height: heights.get(at.y) ?? 0 }));
    return [arrow, descent(arrow) < 0 ? passed.toReversed() : passed] as const;
  });
  return { boxes, lanes: new Map(lanes) };
}

/** dagre straightens long arrows at any cost in width. This keeps its order, and closes the gaps. */
function narrow(areas: Area[]): void {
  const room = ({ width }: Area) => (width ? width + 2 * GAP : LANE_WIDTH);
  const levels = new Set(areas.map(({ y }) => y));
  const rows = [...levels].map((y) => areas.filter((area) => area.y === y).toSorted((one, other) => one.x - other.x));
  const width = SLACK * Math.max(...rows.map((row) => row.reduce((sum, area) => sum + room(area), 0)));
  const whole = around(areas);
  for (const row of rows) {
    let edge = 0;
    for (const area of row) {
      area.x = Math.max(width * (0.5 + (area.x - whole.x) / whole.width), edge + room(area) / 2);
      edge = area.x + room(area) / 2;
    }
    edge = width;
    for (const area of row.toReversed()) {
      area.x = Math.min(area.x, edge - room(area) / 2);
      edge = area.x - room(area) / 2;
    }
  }
}

function betweenRows(from: Area, lanes: Area[], to: Area): Point[] {
  const way = Math.sign(to.y - from.y);
  // An arrow keeps to the side that it is bound for, and one that runs up a little to the right of one that runs down.
  const port = (box: Area, { x }: Area) =>
    box.x + Math.max(Math.min((x - box.x) / 4, box.width / 3), -box.width / 3) - 5 * way;
  const [start, end] = [port(from, lanes[0] ?? to), port(to, lanes.at(-1) ?? from)];
  const at = (x: number, { y, height }: Area, side: number, beyond: number) => ({
    x,
    y: y + way * side * (height / 2 + beyond),
  });
  return [
    at(start, from, 1, 0),
    at(start, from, 1, 10),
    ...lanes.flatMap((lane) => [at(lane.x, lane, -1, 10), { x: lane.x, y: lane.y }, at(lane.x, lane, 1, 10)]),
    at(end, to, -1, 16),
    at(end, to, -1, 0),
  ];
}

/** An arc below two boxes, or a loop at the side of one. */
function inOneRow(from: Area, to: Area): Point[] {
  const [right, bottom] = [from.x + from.width / 2, from.y + from.height / 2];
  if (from === to)
    return [
      [0, -8],
      [22, -14],
      [22, 14],
      [0, 8],
    ].map(([x = 0, y = 0]) => ({ x: right + x, y: from.y + y }));
  return [
    { x: from.x, y: bottom },
    { x: from.x, y: bottom + 22 },
    { x: to.x, y: bottom + 22 },
    { x: to.x, y: bottom },
  ];
}

export function inLayers(picture: Picture, sizes: Map<string, Area>): Layout {
  const { boxes, lanes } = withFewCrossings(picture, sizes);
  narrow([...boxes.values(), ...[...lanes.values()].flat()]);
  function route(arrow: Arrow): Point[] {
    const [from, to, passed] = [boxes.get(arrow.source) as Area, boxes.get(arrow.target) as Area, lanes.get(arrow)];
    return passed ? betweenRows(from, passed, to) : inOneRow(from, to);
  }
  const routes = new Map(picture.arrows.map((arrow) => [arrow, route(arrow)]));
  const bends = bendsOf(routes);
  const whole = around([...boxes.values(), ...bends]);
  const label = Math.max(...picture.layers.map((title) => sizes.get(title)?.width ?? 0));
  const frames = new Map<string, Area>();
  for (const [title, members] of framesOf(picture)) {
    const { y, height } = around(members.map(({ id }) => boxes.get(id) as Area));
    frames.set(title, {
      x: whole.x - label / 2,
      y: y + TITLE_HEIGHT / 2,
      width: whole.width + label,
      height: height - TITLE_HEIGHT,
    });
  }
  return { boxes, frames, routes, extent: around([...frames.values(), ...bends]) };
}
