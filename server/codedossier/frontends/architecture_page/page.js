// Draws the layers, and lists the findings of the whole or of one module. Names are only ever set as text.

/**
 * @typedef {{path: string, kind: string, layer: number, files: number, lines: number, mostUsed: string[]}} Module
 * @typedef {{source: string, target: string, uses: number}} Edge
 * @typedef {Edge & {files: number, isViolation: boolean, isImplied: boolean}} Dependency
 * @typedef {Edge & {usesBack: number, sites: {path: string, line: number, text: string}[]}} Violation
 * @typedef {{modules: string[], cut: Edge[], isCheapest: boolean}} Cycle
 * @typedef {{paths: string[], together: number, commits: number[], subject: string}} Pair
 * @typedef {(string | Node)[]} Entry
 */

const LARGE_SHARE = 0.05;

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
/**
 * @type {{modules: Module[], dependencies: Dependency[], links: (Edge & {channel: string})[], violations: Violation[],
 *   cycles: Cycle[], unstable: Edge[], silentCoupling: Pair[], limit: number, notes: string[], pending: string[]}}
 */
const answer = JSON.parse(byId("data").textContent);
const modules = new Map(answer.modules.map((module) => [module.path, module]));
/** @type {Map<string, HTMLElement>} */
const buttons = new Map();
/** The path of the module that was clicked. */
let chosen = /** @type {string | null} */ (null);

/** @param {string} tag @param {string} className @param {Entry} children */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const faint = (/** @type {string} */ text) => element("span", "faint", ` ${text}`);
const concerns = (/** @type {Edge} */ edge) => !chosen || edge.source === chosen || edge.target === chosen;
const arrow = (/** @type {Edge} */ edge) => `${nameOf(edge.source)} → ${nameOf(edge.target)}`;
const edgeEntry = (/** @type {Edge} */ edge) => [arrow(edge), faint(counted(edge.uses, "use"))];

/** @param {number} number @param {string} noun */
function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {Module} module */
function sizeOf(module) {
  return `${module.path}: ${counted(module.files, "file")}, ${counted(module.lines, "line")}`;
}

/**
 * A long path goes by its last two names, unless another module's are the same.
 * @param {string} path
 */
function nameOf(path) {
  const end = path.split("/").slice(-2).join("/");
  const isEnough = path.split("/").length > 3 && answer.modules.filter((each) => each.path.endsWith(end)).length === 1;
  return (isEnough ? `…/${end}` : path) + ({ folder: "/", files: "/*" }[modules.get(path)?.kind ?? ""] ?? "");
}

/** @param {Module} module @param {string} path */
function holds(module, path) {
  return path === module.path || path.startsWith(`${module.path}/`);
}

function drawModules() {
  const total = answer.modules.reduce((sum, module) => sum + module.lines, 0);
  for (const layer of new Set(answer.modules.map((module) => module.layer))) {
    const row = element("div", "layer");
    row.dataset.layer = String(layer);
    for (const module of answer.modules.filter((each) => each.layer === layer)) {
      const button = element("button", module.lines >= LARGE_SHARE * total ? "large" : "", nameOf(module.path));
      button.title = sizeOf(module);
      button.onclick = () => choose(chosen === module.path ? null : module.path);
      buttons.set(module.path, button);
      row.append(button);
    }
    byId("map").append(row);
  }
}

/** @param {string} path */
function centreOf(path) {
  const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = /** @type {HTMLElement} */ (buttons.get(path));
  return { x: offsetLeft + offsetWidth / 2, y: offsetTop + offsetHeight / 2 };
}

/**
 * One that skips layers bows out, to the left on its way down and to the right on its way up.
 * @param {Edge} edge @param {string} className
 */
function curve(edge, className) {
  const [from, to] = [centreOf(edge.source), centreOf(edge.target)];
  const rise = from.y - to.y;
  const isToNextLayer = -80 <= rise && rise < 0;
  const bend = { x: (from.x + to.x) / 2 + (isToNextLayer ? 0 : rise / 3), y: (from.y + to.y) / 2 + (rise ? 0 : 50) };
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  path.setAttribute("d", `M${from.x},${from.y} Q${bend.x},${bend.y} ${to.x},${to.y}`);
  path.setAttribute("stroke-width", String(1 + Math.log10(edge.uses)));
  path.setAttribute("class", className);
  return path;
}

/** The whole leaves out what a chain implies, and has only the heaviest violations and links. */
function drawLines() {
  const some = (/** @type {Edge[]} */ edges) => (chosen ? edges.filter(concerns) : edges.slice(0, answer.limit));
  const direct = answer.dependencies.filter((edge) => !edge.isViolation && (chosen || !edge.isImplied));
  const requests = answer.links.filter((link) => chosen || link.channel === "request");
  byId("lines").replaceChildren(
    ...direct.filter(concerns).map((edge) => curve(edge, "")),
    ...some(requests).map((link) => curve(link, "loose")),
    ...some(answer.violations.toReversed()).map((edge) => curve(edge, "against")),
  );
}

/** @param {string} title @param {Entry[]} entries */
function section(title, entries) {
  const items = entries.map((parts) => element("li", "", ...parts));
  return items.length ? [element("h2", "", title), element("ul", "", ...items)] : [];
}

/** @param {Module} module */
function moduleSections(module) {
  const mostUsed = module.mostUsed.map((path) => [path]);
  /** @param {"source" | "target"} end @param {"source" | "target"} other */
  const others = (end, other) =>
    answer.dependencies
      .filter((edge) => edge[end] === module.path)
      .map((edge) => [nameOf(edge[other]), faint(`${counted(edge.uses, "use")} in ${counted(edge.files, "file")}`)]);
  return [
    ...section(nameOf(module.path), [[sizeOf(module)]]),
    ...section("Its most used files", mostUsed),
    ...section("It depends on", others("source", "target")),
    ...section("These depend on it", others("target", "source")),
  ];
}

/** @param {Violation} violation */
function violationEntry(violation) {
  const sites = violation.sites.map((site) => element("code", "", faint(`${site.path}:${site.line} `), site.text));
  const back = violation.usesBack ? `, and ${violation.usesBack.toLocaleString("en")} the other way` : "";
  const uses = counted(violation.uses, "use") + back;
  return [element("span", "against", arrow(violation)), faint(uses), ...sites];
}

/** @param {Cycle} cycle */
function cycleEntry(cycle) {
  const cut = cycle.cut.map((edge) => `${arrow(edge)} (${edge.uses})`).join(", ");
  const title = cycle.isCheapest ? "The cheapest cut" : "The cheapest cut found";
  return [cycle.modules.map(nameOf).join(", "), element("div", "faint", `${title}: ${cut}`)];
}

/** @param {Pair} pair */
function pairEntry(pair) {
  const counts = `${pair.together} of their ${pair.commits.join(" and ")} commits, last: ${pair.subject}`;
  return [pair.paths.join(" and "), element("div", "faint", counts)];
}

function listFindings() {
  const module = chosen === null ? undefined : modules.get(chosen);
  const pairs = answer.silentCoupling.filter((pair) => !module || pair.paths.some((path) => holds(module, path)));
  const cycles = answer.cycles.filter((cycle) => !module || cycle.modules.includes(module.path));
  const links = answer.links.filter(concerns).map((link) => [`${link.channel}: `, ...edgeEntry(link)]);
  const unfinished = answer.pending.length ? [`Still being indexed: ${answer.pending.join(", ")}.`] : [];
  const notes = [...answer.notes, ...unfinished].map((note) => [note]);
  byId("findings").replaceChildren(
    ...(module ? moduleSections(module) : []),
    ...section("Against the layers", answer.violations.filter(concerns).map(violationEntry)),
    ...section("Cycles", cycles.map(cycleEntry)),
    ...section("Stable modules that depend on less stable ones", answer.unstable.filter(concerns).map(edgeEntry)),
    ...section("Changed together, with no tie in the code", pairs.map(pairEntry)),
    ...section("Links that have no part in the layers", links),
    ...section("Notes", notes),
  );
}

/** @param {string | null} path */
function choose(path) {
  chosen = path;
  const ties = [...answer.dependencies, ...answer.links].filter(concerns);
  const related = new Set([chosen, ...ties.flatMap((edge) => [edge.source, edge.target])]);
  for (const [each, button] of buttons) {
    button.setAttribute("aria-pressed", String(each === chosen));
    button.classList.toggle("unrelated", chosen !== null && !related.has(each));
  }
  listFindings();
  drawLines();
}

drawModules();
choose(null);
new ResizeObserver(drawLines).observe(byId("map"));
