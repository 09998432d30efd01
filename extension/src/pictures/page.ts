// Runs in the webview, and draws any picture. The repository's words reach the page only as text nodes.
import { type BaseType, type Selection, select } from "d3-selection";
import { curveBasis, line } from "d3-shape";
import { zoom, zoomIdentity } from "d3-zoom";
import { caveats } from "../wording";
import { inLayers } from "./layers";
import { type Area, type Arrow, type Box, type Layout, leftToRight, type Point } from "./layout";
import type { Drawing, PageMessage } from "./panels";

declare function acquireVsCodeApi(): { postMessage(message: PageMessage): void };

type Part<Element extends BaseType> = Selection<Element, unknown, HTMLElement, unknown>;
type Canvas = Part<SVGGElement>;

const PADDING = 9;
const MAX_TEXT_LENGTH = 34;
const ARROW_MARKS = ["plain", "reads", "writes", "violation", "silent"];

const editor = acquireVsCodeApi();
const { picture, trail }: Drawing = JSON.parse(select("#data").text());

/** Both ends of a URL or a path tell. */
function shortened(text: string): string {
  const half = MAX_TEXT_LENGTH / 2;
  return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, half - 1)}…${text.slice(-half)}` : text;
}

function follow(event: MouseEvent | KeyboardEvent, { onward, place }: Box): void {
  if (onward && (event.shiftKey || !place)) editor.postMessage({ onward });
  else if (place) editor.postMessage({ places: [place] });
}

function highlight(canvas: Canvas, box?: Box): void {
  canvas.classed("pointing", Boolean(box));
  canvas
    .selectAll<SVGGElement, Arrow>(".arrow")
    .classed("lit", ({ source, target }) => source === box?.id || target === box?.id);
}

function asLink<Datum>(
  parts: Selection<SVGGElement, Datum, SVGGElement, unknown>,
  run: (event: MouseEvent | KeyboardEvent, datum: Datum) => void,
) {
  return parts
    .attr("role", "link")
    .attr("tabindex", 0)
    .on("click", run)
    .on("keydown", (event: KeyboardEvent, datum) => event.key === "Enter" && run(event, datum));
}

function drawBoxes(canvas: Canvas, sizes: Map<string, Area>) {
  const boxes = asLink(canvas.selectAll<SVGGElement, Box>(".box").data(picture.boxes).join("g"), follow)
    .attr("class", ({ marks }) => ["box", ...marks].join(" "))
    .on("pointerenter focus", (_, box) => highlight(canvas, box))
    .on("pointerleave blur", () => highlight(canvas));
  boxes.append("title").text(({ tooltip }) => tooltip);
  boxes.append("rect");
  const text = (name: string, y: number) => boxes.append("text").attr("class", name).attr("x", PADDING).attr("y", y);
  const name = text("name", 17);
  name.append("tspan").text(({ sign }) => sign && `${sign} `);
  name.append("tspan").text(({ label }) => shortened(label));
  text("facts", 31).text(({ caption }) => shortened(caption));
  // Measured as drawn, since the font is the user's.
  return boxes.each(function ({ id, caption }) {
    const width = Math.max(...Array.from(this.querySelectorAll("text"), (each) => each.getComputedTextLength()));
    sizes.set(id, { x: 0, y: 0, width: width + 2 * PADDING, height: caption ? 38 : 25 });
  });
}

function drawFrames(canvas: Canvas, sizes: Map<string, Area>) {
  const titles = new Set(picture.boxes.flatMap(({ frame }) => frame ?? []));
  const frames = canvas.selectAll<SVGGElement, string>(".frame").data(titles).join("g").attr("class", "frame");
  frames.append("rect");
  const texts = frames.append("text").attr("x", PADDING).attr("y", 15).text(String);
  texts.each(function (title) {
    sizes.set(title, { x: 0, y: 0, width: this.getComputedTextLength() + PADDING, height: 0 });
  });
  return frames;
}

function put<Datum>(
  parts: Selection<SVGGElement, Datum, SVGGElement, unknown>,
  areaOf: (datum: Datum) => Area | undefined,
) {
  parts.each(function (datum) {
    const { x, y, width, height } = areaOf(datum) as Area;
    select(this).attr("transform", `translate(${x - width / 2} ${y - height / 2})`);
    select(this).select("rect").attr("width", width).attr("height", height);
  });
}

function drawArrows(canvas: Canvas, { routes }: Layout): void {
  const curve = line<Point>(
    ({ x }) => x,
    ({ y }) => y,
  ).curve(curveBasis);
  const arrows = canvas.insert("g", ".box").selectAll<SVGGElement, Arrow>("g").data(picture.arrows).join("g");
  arrows.attr("class", ({ mark }) => `arrow ${mark}`);
  arrows.append("title").text(({ tooltip }) => tooltip);
  // The second is wide and unseen, to be hit by the pointer.
  for (const name of ["line", "grip"])
    arrows
      .append("path")
      .attr("class", name)
      .attr("d", (arrow) => curve(routes.get(arrow) ?? []));
  const written = arrows.filter(({ places }) => places.length > 0);
  asLink(written, (_, { places }) => editor.postMessage({ places }));
}

function drawHeader(body: Part<BaseType>): Part<HTMLButtonElement> {
  const header = body.append("header");
  const back = (step: number) => step >= 0 && editor.postMessage({ back: step });
  header
    .append("button")
    .text("Back")
    .property("disabled", trail.length < 2)
    .on("click", () => back(trail.length - 2));
  select(window).on("keydown", ({ key }: KeyboardEvent) => key === "Backspace" && back(trail.length - 2));
  const way = header.append("nav").attr("aria-label", "Trail");
  for (const [step, name] of trail.slice(0, -1).entries())
    way
      .append("button")
      .text(name)
      .on("click", () => back(step));
  way.append("h1").text(picture.title);
  return header.append("button").text("Fit");
}

function drawFooter(body: Part<BaseType>): void {
  const footer = body.append("footer");
  const legend = footer.append("ul").attr("aria-label", "Legend");
  for (const [mark, meaning] of Object.entries(picture.legend)) {
    const entry = legend.append("li");
    const sample = entry.append("svg").attr("viewBox", "0 0 26 14").append("g");
    if (ARROW_MARKS.includes(mark))
      sample.attr("class", `key ${mark}`).append("path").attr("class", "line").attr("d", "M1 7H25");
    else
      sample.attr("class", `key ${mark}`).append("rect").attr("x", 1).attr("y", 1).attr("width", 24).attr("height", 12);
    entry.append("span").text(meaning);
  }
  const help = "Click to open the code, Shift+click to draw a box's own picture, scroll to zoom.";
  footer.append("p").text(caveats(picture).join(" "));
  footer.append("p").text(help);
}

function draw(): void {
  const body = select("body").classed("layered", picture.layers.length > 0);
  const fitButton = drawHeader(body);
  const svg = body.append("svg").attr("class", "picture");
  drawFooter(body);
  const head = svg.append("marker").attr("id", "head").attr("viewBox", "0 0 8 8").attr("refX", 8).attr("refY", 4);
  head.attr("markerUnits", "userSpaceOnUse").attr("markerWidth", 8).attr("markerHeight", 8).attr("orient", "auto");
  head.append("path").attr("d", "M0 0 8 4 0 8z");

  const [canvas, sizes, area] = [svg.append("g"), new Map<string, Area>(), svg.node() as SVGSVGElement];
  const [frames, boxes] = [drawFrames(canvas, sizes), drawBoxes(canvas, sizes)];
  const layout = (picture.layers.length ? inLayers : leftToRight)(picture, sizes);
  put(frames, (title) => layout.frames.get(title));
  put(boxes, ({ id }) => layout.boxes.get(id));
  drawArrows(canvas, layout);

  const zooming = zoom<SVGSVGElement, unknown>().scaleExtent([0.1, 3]);
  svg.call(zooming.on("zoom", ({ transform }) => canvas.attr("transform", transform))).on("dblclick.zoom", null);
  function fit(): void {
    const { x, y, width, height } = layout.extent;
    const scale = Math.min(area.clientWidth / width, area.clientHeight / height, 1.2);
    const [left, top] = [area.clientWidth / 2 - scale * x, area.clientHeight / 2 - scale * y];
    svg.call(zooming.transform, zoomIdentity.translate(left, top).scale(scale));
  }
  fitButton.on("click", fit);
  new ResizeObserver(fit).observe(area);
}

// A webview is hidden while it loads, and hidden text has no width.
const firstShown = new ResizeObserver(() => {
  if (!document.body.clientWidth) return;
  firstShown.disconnect();
  draw();
});
firstShown.observe(document.body);
