// Runs in the webview: lays the calls out from left to right, and draws them. Names reach the page only as text nodes.
import { Graph, layout } from "@dagrejs/dagre";
import { type Selection, select } from "d3-selection";
import { curveBasis, line } from "d3-shape";
import { zoom, zoomIdentity } from "d3-zoom";
import type { Answer } from "../server/protocol";
import { caveats } from "../wording";
import type { PageMessage } from "./panels";

declare function acquireVsCodeApi(): { postMessage(message: PageMessage): void };

type Picture = Answer<"call_picture">;
type Box = Picture["boxes"][number];
type Canvas = Selection<SVGGElement, unknown, HTMLElement, unknown>;

const HEIGHT = 42;
const PADDING = 10;
const MAX_NAME_LENGTH = 26;

const editor = acquireVsCodeApi();
const picture: Picture = JSON.parse(select("#data").text());
const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 18, ranksep: 52, marginx: 16, marginy: 16 });

function shortened(text: string): string {
  return text.length > MAX_NAME_LENGTH ? `${text.slice(0, MAX_NAME_LENGTH - 1)}…` : text;
}

/** Its class, or else its file. */
function home({ name, qualifiedName, path }: Box): string {
  return qualifiedName.slice(0, -name.length - 1) || path.slice(path.lastIndexOf("/") + 1);
}

/** dagre aims an arrow at the middle of a box, across its neighbours. Leaving and entering by the sides is clearer. */
function route(caller: string, callee: string): { x: number; y: number }[] {
  const points = graph.edge(caller, callee).points ?? [];
  const [from, to] = [graph.node(caller), graph.node(callee)];
  const [left, right] = [(from.x ?? 0) + from.width / 2, (to.x ?? 0) - to.width / 2];
  if (left >= right) return points;
  const [start, end] = [from.y ?? 0, to.y ?? 0];
  const between = points.slice(1, -1);
  const bend = between[0]?.x ?? left;
  const middle =
    between.length > 1
      ? between
      : [
          { x: bend, y: start },
          { x: bend, y: end },
        ];
  return [
    { x: left, y: start },
    { x: left + 12, y: start },
    ...middle,
    { x: right - 16, y: end },
    { x: right, y: end },
  ];
}

function description(box: Box): string {
  const risk = box.sign ? [`${box.sign} ${box.level} risk`, ...box.reasons] : [];
  return [box.qualifiedName, `${box.path}:${box.line}`, ...risk].join("\n");
}

function follow(event: MouseEvent | KeyboardEvent, { id, path, line }: Box): void {
  editor.postMessage(event.shiftKey ? { centre: id } : { path, line });
}

function highlight(canvas: Canvas, box?: Box): void {
  canvas
    .selectAll<SVGPathElement, Picture["arrows"][number]>(".arrow")
    .classed("lit", ({ caller, callee }) => caller === box?.id || callee === box?.id);
}

function drawBoxes(canvas: Canvas) {
  const boxes = canvas
    .selectAll<SVGGElement, Box>(".box")
    .data(picture.boxes)
    .join("g")
    .attr("class", (box) => `box ${box.level}`)
    .classed("subject", (box) => box.isSubject)
    .classed("test", (box) => box.isTest)
    .attr("role", "link")
    .attr("tabindex", 0)
    .on("click", follow)
    .on("keydown", (event: KeyboardEvent, box) => event.key === "Enter" && follow(event, box))
    .on("pointerenter focus", (_, box) => highlight(canvas, box))
    .on("pointerleave blur", () => highlight(canvas));
  boxes.append("title").text(description);
  boxes.append("rect").attr("rx", 5);
  const text = (name: string, y: number) => boxes.append("text").attr("class", name).attr("x", PADDING).attr("y", y);
  const name = text("name", 18);
  name.append("tspan").text((box) => box.sign && `${box.sign} `);
  name.append("tspan").text((box) => shortened(box.name));
  text("facts", 33).text((box) => shortened(home(box)));
  // Measured as drawn, since the font is the user's.
  return boxes.each(function (box) {
    const width = Math.max(...Array.from(this.querySelectorAll("text"), (each) => each.getComputedTextLength()));
    graph.setNode(box.id, { width: width + 2 * PADDING, height: HEIGHT });
    select(this)
      .select("rect")
      .attr("width", width + 2 * PADDING)
      .attr("height", HEIGHT);
  });
}

function drawArrows(canvas: Canvas): void {
  const curve = line<{ x: number; y: number }>(
    ({ x }) => x,
    ({ y }) => y,
  ).curve(curveBasis);
  const risky = new Set(picture.boxes.filter((box) => box.level === "high").map((box) => box.id));
  canvas
    .insert("g", ".box")
    .selectAll("path")
    .data(picture.arrows)
    .join("path")
    .attr("class", ({ callee }) => (risky.has(callee) ? "arrow high" : "arrow"))
    .attr("marker-end", "url(#head)")
    .attr("d", ({ caller, callee }) => curve(route(caller, callee)));
}

function draw(): void {
  const body = select("body");
  const header = body.append("header");
  header.append("h1").text(picture.title);
  const fitButton = header.append("button").text("Fit");
  const svg = body.append("svg");
  const help = "▲ high risk, ◆ medium risk. Click a box to open it, Shift+click to draw its own calls. Scroll to zoom.";
  body.append("footer").text([...caveats(picture), help].join(" "));
  const head = svg.append("marker").attr("id", "head").attr("viewBox", "0 0 8 8").attr("refX", 8).attr("refY", 4);
  head.attr("markerUnits", "userSpaceOnUse").attr("markerWidth", 8).attr("markerHeight", 8).attr("orient", "auto");
  head.append("path").attr("d", "M0 0 8 4 0 8z");

  const canvas = svg.append("g");
  const boxes = drawBoxes(canvas);
  for (const { caller, callee } of picture.arrows) graph.setEdge(caller, callee, {});
  layout(graph);
  boxes.attr("transform", ({ id }) => {
    const { x = 0, y = 0, width } = graph.node(id);
    return `translate(${x - width / 2} ${y - HEIGHT / 2})`;
  });
  drawArrows(canvas);

  const zooming = zoom<SVGSVGElement, unknown>().scaleExtent([0.1, 3]);
  svg.call(zooming.on("zoom", ({ transform }) => canvas.attr("transform", transform))).on("dblclick.zoom", null);
  const frame = svg.node() as SVGSVGElement;
  function fit(): void {
    const { width = 1, height = 1 } = graph.graph();
    const scale = Math.min(frame.clientWidth / width, frame.clientHeight / height, 1.2);
    const [left, top] = [(frame.clientWidth - scale * width) / 2, (frame.clientHeight - scale * height) / 2];
    svg.call(zooming.transform, zoomIdentity.translate(left, top).scale(scale));
  }
  fitButton.on("click", fit);
  new ResizeObserver(fit).observe(frame);
}

// A webview is hidden while it loads, and hidden text has no width.
const firstShown = new ResizeObserver(() => {
  if (!document.body.clientWidth) return;
  firstShown.disconnect();
  draw();
});
firstShown.observe(document.body);
