// Runs in the webview: gives each box, frame and arrow of a picture its place.
import { Graph, graphlib, layout } from "@dagrejs/dagre";
import type { Picture } from "../server/protocol";

export type Box = Picture["boxes"][number];
export type Arrow = Picture["arrows"][number];
export type Point = { x: number; y: number };
/** `x` and `y` are those of its middle. */
export type Area = Point & { width: number; height: number };

export interface Layout {
  boxes: Map<string, Area>;
  frames: Map<string, Area>;
  routes: Map<Arrow, Point[]>;
  /** What holds them all. */
  extent: Area;
}

const GAP = 14;
const TITLE_HEIGHT = 16;
const BOXES_IN_A_ROW = 6;

function framesOf({ boxes }: Picture): Map<string, Box[]> {
  const titles = new Set(boxes.flatMap(({ frame }) => frame ?? []));
  return new Map([...titles].map((title) => [title, boxes.filter(({ frame }) => frame === title)]));
}

function around(areas: Area[]): Area {
  const left = Math.min(...areas.map(({ x, width }) => x - width / 2)) - GAP / 2;
  const right = Math.max(...areas.map(({ x, width }) => x + width / 2)) + GAP / 2;
  const top = Math.min(...areas.map(({ y, height }) => y - height / 2)) - GAP / 2 - TITLE_HEIGHT;
  const bottom = Math.max(...areas.map(({ y, height }) => y + height / 2)) + GAP / 2;
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}

function bendsOf(routes: Map<Arrow, Point[]>): Area[] {
  return [...routes.values()].flat().map((point) => ({ ...point, width: 0, height: 0 }));
}

/** dagre aims an arrow at the middle of a box, across its neighbours. Leaving and entering by the sides is clearer. */
function bySides(from: Area, to: Area, points: Point[]): Point[] {
  const [left, right] = [from.x + from.width / 2, to.x - to.width / 2];
  if (left >= right) return points;
  const between = points.slice(1, -1).filter(({ x }) => left < x && x < right);
  const bend = between[0]?.x ?? (left + right) / 2;
  const middle = between.length > 1 ? between : [from.y, to.y].map((y) => ({ x: bend, y }));
  return [
    { x: left, y: from.y },
    { x: left + 10, y: from.y },
    ...middle,
    { x: right - 14, y: to.y },
    { x: right, y: to.y },
  ];
}

/** The boxes of a frame are stacked in their own order, and laid out as one. */
export function leftToRight(picture: Picture, sizes: Map<string, Area>): Layout {
  const graph = new Graph().setGraph({
    rankdir: "LR",
    nodesep: GAP,
    edgesep: 4,
    ranksep: 44,
  });
  const [stacks, boxes] = [framesOf(picture), new Map<string, Area>()];
  const nodeOf = new Map(picture.boxes.map(({ id, frame }) => [id, frame ? `frame ${frame}` : id]));
  for (const [title, members] of stacks) {
    const width = Math.max(...[title, ...members.map(({ id }) => id)].map((id) => sizes.get(id)?.width ?? 0));
    let top = 0;
    for (const { id } of members) {
      const height = sizes.get(id)?.height ?? 0;
      boxes.set(id, { x: 0, y: top + height / 2, width, height });
      top += height + GAP / 3;
    }
    graph.setNode(`frame ${title}`, around(members.map(({ id }) => boxes.get(id) as Area)));
  }
  for (const { id } of picture.boxes.filter(({ frame }) => !frame)) graph.setNode(id, { ...(sizes.get(id) as Area) });
  const ends = ({ source, target }: Arrow) => [nodeOf.get(source) ?? "", nodeOf.get(target) ?? ""] as const;
  for (const arrow of picture.arrows) graph.setEdge(...ends(arrow), {});
  layout(graph);

  const frames = new Map([...stacks.keys()].map((title) => [title, graph.node(`frame ${title}`) as Area]));
  for (const { id, frame } of picture.boxes) {
    const [own, stack] = [boxes.get(id), frame && frames.get(frame)];
    const top = stack ? stack.y - stack.height / 2 + GAP / 2 + TITLE_HEIGHT : 0;
    boxes.set(id, own && stack ? { ...own, x: stack.x, y: top + own.y } : (graph.node(id) as Area));
  }
  const route = (arrow: Arrow) =>
    bySides(boxes.get(arrow.source) as Area, boxes.get(arrow.target) as Area, graph.edge(...ends(arrow)).points ?? []);
  const routes = new Map(picture.arrows.map((arrow) => [arrow, route(arrow)]));
  return { boxes, frames, routes, extent: around([...boxes.values(), ...frames.values(), ...bendsOf(routes)]) };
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

/** From the top down. dagre takes no ranks, but it makes each edge as short as it is allowed to be. */
export function inLayers(picture: Picture, sizes: Map<string, Area>): Layout {
  const graph = new Graph({ multigraph: true }).setGraph({
    nodesep: 2 * GAP,
    edgesep: GAP,
    ranksep: 30,
  });
  const rowOf = new Map(rowsOf(picture).flatMap((boxes, row) => boxes.map(({ id }) => [id, row] as const)));
  for (const { id } of picture.boxes) graph.setNode(id, { ...(sizes.get(id) as Area) });
  const descent = ({ source, target }: Arrow) => (rowOf.get(target) ?? 0) - (rowOf.get(source) ?? 0);
  const downwards = (arrow: Arrow) => {
    const [v, w] = descent(arrow) < 0 ? [arrow.target, arrow.source] : [arrow.source, arrow.target];
    return { v, w, name: `${arrow.mark} ${arrow.source}` };
  };
  for (const arrow of picture.arrows.filter(descent))
    graph.setEdge(downwards(arrow), { minlen: Math.abs(descent(arrow)) });
  // Each part hangs from one unseen node, which no module's path can be taken for.
  const tops = graphlib.alg.components(graph).map((ids) => [...rowOf].find(([id]) => ids.includes(id)));
  graph.setNode("/", { width: 0, height: 0 });
  for (const [id, row] of tops.filter((top) => top !== undefined)) graph.setEdge("/", id, { minlen: row + 1 });
  layout(graph);

  const boxes = new Map(picture.boxes.map(({ id }) => [id, graph.node(id) as Area]));
  function route(arrow: Arrow): Point[] {
    if (!descent(arrow)) return inOneRow(boxes.get(arrow.source) as Area, boxes.get(arrow.target) as Area);
    const points: Point[] = graph.edge(downwards(arrow)).points ?? [];
    return descent(arrow) < 0 ? points.toReversed() : points;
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
