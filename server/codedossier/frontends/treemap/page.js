// Draws the tiles that the server has laid out. Names reach the page only as text nodes.

/**
 * @typedef {{name: string, meaning: string, legend: Record<string, string>}} Measure
 * @typedef {{name: string, kind: string, path: string, line: number, lines: number, box: Box, heats: string,
 *   values: (number | string | null)[], children: Tile[]}} Tile
 * @typedef {[left: number, top: number, width: number, height: number]} Box
 */

const LINE_HEIGHT = 14;
const TITLE_HEIGHT = LINE_HEIGHT + 4;
const LEAST_TITLED_WIDTH = 44;
// A file with fewer pixels than this for each function is drawn as one tile.
const LEAST_PIXELS_PER_TILE = 30;

const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const [map, tip] = [part("map"), part("tip")];
const chooser = /** @type {HTMLSelectElement} */ (part("measure"));
/** @type {{measures: Measure[], top: Tile, notes: string[], pending: string[]}} */
const treemap = JSON.parse(part("data").textContent);
/** @type {{postMessage(message: object): void} | undefined} */
const editor = Reflect.get(window, "acquireVsCodeApi")?.();

/** From the top to the tile that fills the page. */
let trail = [treemap.top];

/** @param {string} tag @param {string} text */
function element(tag, text = "") {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/** @param {string} name */
function spelledOut(name) {
  return name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

/** @param {Tile[]} wanted */
function zoom(wanted) {
  trail = wanted;
  tip.hidden = true;
  draw();
}

/** @param {Tile} tile */
function description(tile) {
  const size = `${tile.lines.toLocaleString("en")} ${tile.lines === 1 ? "line" : "lines"}`;
  if (tile.kind !== "function") return `${tile.path}\n${size} in functions`;
  const readings = [...new Set([0, chooser.selectedIndex])].map((at) => {
    return `${spelledOut(treemap.measures[at]?.name ?? "")} ${tile.values[at]?.toLocaleString("en") ?? "unknown"}`;
  });
  return `${tile.name}\n${tile.path}:${tile.line}\n${[size, ...readings].join(" · ")}`;
}

/** @param {Tile} tile @param {PointerEvent} event */
function showTip(tile, { clientX, clientY }) {
  Object.assign(tip, { textContent: description(tile), hidden: false });
  tip.style.left = `${Math.max(Math.min(clientX + 14, innerWidth - tip.offsetWidth - 8), 0)}px`;
  tip.style.top = `${clientY + tip.offsetHeight + 24 > innerHeight ? clientY - tip.offsetHeight - 10 : clientY + 16}px`;
}

/** A click opens code that can be read, and zooms in on anything else. @param {Tile[]} way @param {boolean} isNamed */
function follow(way, isNamed) {
  const tile = /** @type {Tile} */ (way.at(-1));
  if (tile.children.length) zoom(way);
  else if (editor && (isNamed || way.length === trail.length + 1))
    editor.postMessage({ path: tile.path, line: tile.line });
  else zoom(way.slice(0, -1));
}

/** @param {Tile[]} way @param {Box} box @param {boolean} isFrame @param {boolean} isNamed */
function addTile(way, [left, top, width, height], isFrame, isNamed) {
  const tile = /** @type {Tile} */ (way.at(-1));
  const node = element(isNamed ? "button" : "div");
  node.className = `tile ${tile.kind}${isFrame ? " frame" : ""}`;
  if (!isFrame) node.dataset.heat = tile.heats[chooser.selectedIndex];
  Object.assign(node.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
  if (isNamed) {
    const name = tile.kind === "function" ? tile.name.split(/\.|::|#(?!$)/).at(-1) : tile.name;
    const label = element("span", tile.values[0] === "high" ? "▲\u00a0" : "");
    // A function's name may wrap between its words.
    label.append(...(name ?? "").split(/(?<=[a-z]_)|(?<=[a-z])(?=[A-Z])/).flatMap((word) => [word, element("wbr")]));
    label.style.maxHeight = `${isFrame ? LINE_HEIGHT : LINE_HEIGHT * Math.floor((height - 4) / LINE_HEIGHT)}px`;
    node.append(label);
    node.ariaLabel = description(tile);
  }
  node.onclick = () => follow(way, isNamed);
  node.onpointermove = (event) => showTip(tile, event);
  map.append(node);
}

/** @param {Tile[]} way @param {Box} box */
function drawChildren(way, [left, top, width, height]) {
  for (const child of way.at(-1)?.children ?? []) {
    const [across, down, wide, tall] = child.box;
    const [x, y, w, h] = width >= height ? child.box : [down, across, tall, wide];
    const [x0, y0] = [Math.round(left + x * width), Math.round(top + y * height)];
    const [x1, y1] = [Math.round(left + (x + w) * width), Math.round(top + (y + h) * height)];
    const gap = child.kind === "function" ? 1 : 2;
    if (x1 - x0 > gap && y1 - y0 > gap) drawTile([...way, child], [x0, y0, x1 - x0 - gap, y1 - y0 - gap]);
  }
}

/** @param {Tile[]} way @param {Box} box */
function drawTile(way, box) {
  const [left, top, width, height] = box;
  const count = way.at(-1)?.children.length;
  const isOpen = count && (width * height) / count >= LEAST_PIXELS_PER_TILE;
  const isNamed = width >= LEAST_TITLED_WIDTH && height >= (isOpen ? 2.5 : 1) * TITLE_HEIGHT;
  if (!isOpen) return addTile(way, box, false, isNamed);
  if (!isNamed) return drawChildren(way, [left, top, width + 1, height + 1]);
  addTile(way, box, true, true);
  drawChildren(way, [left + 3, top + TITLE_HEIGHT, width - 4, height - TITLE_HEIGHT - 1]);
}

/** @param {Measure | undefined} measure */
function drawLegend(measure) {
  const hasUnknown = map.querySelector('[data-heat="?"]');
  const entries = Object.entries({ ...measure?.legend, ...(hasUnknown && { "?": "unknown" }) }).map(([heat, text]) => {
    const [entry, swatch] = [element("li", text), element("span")];
    swatch.dataset.heat = heat;
    entry.prepend(swatch);
    return entry;
  });
  part("legend").replaceChildren(...entries);
}

function draw() {
  const measure = treemap.measures[chooser.selectedIndex];
  const pending = treemap.pending.length ? [`Still being indexed: ${treemap.pending.join(", ")}.`] : [];
  const key = measure ? [`Colour: ${measure.meaning}`, "Area: Lines. ▲ marks high risk. Click a title to zoom."] : [];
  part("caption").textContent = [...key, ...treemap.notes, ...pending].join(" ");
  const steps = trail.map((tile, at) => {
    return Object.assign(element("button", tile.name), { onclick: () => zoom(trail.slice(0, at + 1)) });
  });
  part("trail").replaceChildren(...steps);
  map.replaceChildren();
  drawChildren(trail, [0, 0, map.clientWidth, map.clientHeight]);
  drawLegend(measure);
}

chooser.append(...treemap.measures.map(({ name }) => new Option(spelledOut(name), name)));
chooser.onchange = draw;
map.onpointerleave = () => Object.assign(tip, { hidden: true });
addEventListener("keydown", ({ key }) => {
  if ((key === "Escape" || key === "Backspace") && trail.length > 1) zoom(trail.slice(0, -1));
});
new ResizeObserver(draw).observe(map);
