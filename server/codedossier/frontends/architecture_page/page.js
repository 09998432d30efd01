// Draws the layers, and lists the findings of the whole or of one module. Names are only ever set as text.

const answer = JSON.parse(document.getElementById("data").textContent);
const modules = new Map(answer.modules.map((module) => [module.path, module]));
const buttons = new Map();
const LARGE_SHARE = 0.05;
let chosen = null;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const faint = (text) => element("span", "faint", ` ${text}`);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const concerns = (edge) => !chosen || edge.source === chosen || edge.target === chosen;
const arrow = (edge) => `${nameOf(edge.source)} → ${nameOf(edge.target)}`;
const edgeEntry = (edge) => [arrow(edge), faint(counted(edge.uses, "use"))];

/** A long path goes by its last two names, unless another module's are the same. */
function nameOf(path) {
  const end = path.split("/").slice(-2).join("/");
  const isEnough = path.split("/").length > 3 && answer.modules.filter((each) => each.path.endsWith(end)).length === 1;
  return (isEnough ? `…/${end}` : path) + ({ folder: "/", files: "/*" }[modules.get(path).kind] ?? "");
}

function holds(module, path) {
  return path === module.path || path.startsWith(`${module.path}/`);
}

function drawModules() {
  const total = answer.modules.reduce((sum, module) => sum + module.lines, 0);
  for (const [layer, members] of Map.groupBy(answer.modules, (module) => module.layer)) {
    const row = element("div", "layer");
    row.dataset.layer = layer;
    for (const module of members) {
      const button = element("button", module.lines >= LARGE_SHARE * total ? "large" : "", nameOf(module.path));
      button.title = `${module.path}: ${counted(module.files, "file")}, ${counted(module.lines, "line")}`;
      button.onclick = () => choose(chosen === module.path ? null : module.path);
      buttons.set(module.path, button);
      row.append(button);
    }
    document.getElementById("map").append(row);
  }
}

/** One that skips layers bows out, to the left on its way down and to the right on its way up. */
function curve(edge, className) {
  const [[x1, y1], [x2, y2]] = [edge.source, edge.target].map((path) => {
    const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = buttons.get(path);
    return [offsetLeft + offsetWidth / 2, offsetTop + offsetHeight / 2];
  });
  const bow = y1 === y2 ? [0, 50] : [((y1 - y2) / 3) * (Math.abs(y1 - y2) > 80 || y1 > y2), 0];
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  path.setAttribute("d", `M${x1},${y1} Q${(x1 + x2) / 2 + bow[0]},${(y1 + y2) / 2 + bow[1]} ${x2},${y2}`);
  path.setAttribute("stroke-width", 1 + Math.log10(edge.uses));
  path.setAttribute("class", className);
  return path;
}

/** The whole leaves out what a chain implies, and has only the heaviest violations and links. */
function drawLines() {
  const some = (edges, count) => (chosen ? edges.filter(concerns) : edges.slice(0, count));
  const direct = answer.dependencies.filter((edge) => !edge.isViolation && (chosen || !edge.isImplied));
  const requests = answer.links.filter((link) => chosen || link.channel === "request");
  document.getElementById("lines").replaceChildren(
    ...some(direct).map((edge) => curve(edge, "")),
    ...some(requests, answer.limit).map((link) => curve(link, "loose")),
    ...some(answer.violations.toReversed(), answer.limit).map((edge) => curve(edge, "against")),
  );
}

function section(title, entries) {
  const items = entries.map((parts) => element("li", "", ...parts));
  return items.length ? [element("h2", "", title), element("ul", "", ...items)] : [];
}

function moduleSections(module) {
  const others = (end, other) =>
    answer.dependencies
      .filter((edge) => edge[end] === module.path)
      .map((edge) => [nameOf(edge[other]), faint(`${counted(edge.uses, "use")} in ${counted(edge.files, "file")}`)]);
  return [
    ...section(nameOf(module.path), [[buttons.get(module.path).title]]),
    ...section("Its most used files", module.mostUsed.map((path) => [path])),
    ...section("It depends on", others("source", "target")),
    ...section("These depend on it", others("target", "source")),
  ];
}

function violationEntry(violation) {
  const sites = violation.sites.map((site) => element("code", "", faint(`${site.path}:${site.line} `), site.text));
  const back = violation.usesBack ? `, and ${violation.usesBack.toLocaleString("en")} the other way` : "";
  const uses = counted(violation.uses, "use") + back;
  return [element("span", "against", arrow(violation)), faint(uses), ...sites];
}

function cycleEntry(cycle) {
  const cut = cycle.cut.map((edge) => `${arrow(edge)} (${edge.uses})`).join(", ");
  const title = cycle.isCheapest ? "The cheapest cut" : "The cheapest cut found";
  return [cycle.modules.map(nameOf).join(", "), element("div", "faint", `${title}: ${cut}`)];
}

function pairEntry(pair) {
  const counts = `${pair.together} of their ${pair.commits.join(" and ")} commits, last: ${pair.subject}`;
  return [pair.paths.join(" and "), element("div", "faint", counts)];
}

function listFindings() {
  const module = modules.get(chosen);
  const pairs = answer.silentCoupling.filter((pair) => !module || pair.paths.some((path) => holds(module, path)));
  const cycles = answer.cycles.filter((cycle) => !module || cycle.modules.includes(chosen));
  const links = answer.links.filter(concerns).map((link) => [`${link.channel}: `, ...edgeEntry(link)]);
  const unfinished = answer.pending.length ? [`Still being indexed: ${answer.pending.join(", ")}.`] : [];
  document.getElementById("findings").replaceChildren(
    ...(module ? moduleSections(module) : []),
    ...section("Against the layers", answer.violations.filter(concerns).map(violationEntry)),
    ...section("Cycles", cycles.map(cycleEntry)),
    ...section("Stable modules that depend on less stable ones", answer.unstable.filter(concerns).map(edgeEntry)),
    ...section("Changed together, with no tie in the code", pairs.map(pairEntry)),
    ...section("Links that have no part in the layers", links),
    ...section("Notes", [...answer.notes, ...unfinished].map((note) => [note])),
  );
}

function choose(path) {
  chosen = path;
  const ties = [...answer.dependencies, ...answer.links].filter(concerns);
  const related = new Set([chosen, ...ties.flatMap((edge) => [edge.source, edge.target])]);
  for (const [each, button] of buttons) {
    button.setAttribute("aria-pressed", each === chosen);
    button.classList.toggle("unrelated", chosen !== null && !related.has(each));
  }
  listFindings();
  drawLines();
}

drawModules();
choose(null);
new ResizeObserver(drawLines).observe(document.getElementById("map"));
