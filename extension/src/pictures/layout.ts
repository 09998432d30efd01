// Runs in the webview: gives each box, frame and arrow of a picture its place.
import { Graph, layout } from "@dagrejs/dagre";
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

export const GAP = 14;
export const TITLE_HEIGHT = 16;

export function framesOf({ boxes }: Picture): Map<string, Box[]> {
  const titles = new Set(boxes.flatMap(({ frame }) => frame ?? []));
  return new Map([...titles].map((title) => [title, boxes.filter(({ frame }) => frame === title)]));
}

export function around(areas: Area[]): Area {
  const left = Math.min(...areas.map(({ x, width }) => x - width / 2)) - GAP / 2;
  const right = Math.max(...areas.map(({ x, width }) => x + width / 2)) + GAP / 2;
  const top = Math.min(...areas.map(({ y, height }) => y - height / 2)) - GAP / 2 - TITLE_HEIGHT;
  const bottom = Math.max(...areas.map(({ y, height }) => y + height / 2)) + GAP / 2;
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}

export function bendsOf(routes: Map<Arrow, Point[]>): Area[] {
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
