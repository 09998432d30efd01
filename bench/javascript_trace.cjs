// Records which function each call runs. `javascript_calls.py` says how to use it.
const fs = require("fs");
const Module = require("module");
const path = require("path");
const acorn = require(require.resolve("acorn", { paths: [process.cwd()] }));

const traced = new RegExp(process.env.TRACED);
const sites = [];
const functions = [];
let pending;

// It is spread after a call's last argument, so it runs right before the call.
globalThis.$calling = (id) => {
  pending = sites[id];
  pending.targets ??= new Set();
  return [];
};

globalThis.$entered = (id) => {
  const site = pending;
  pending = undefined;
  if (!site || site.targets.has(functions[id])) return;
  const caller = new Error().stack.split("\n")[3] ?? "";
  // Otherwise the call ran a library's function, which has returned or is calling back.
  if (caller.includes(`${site.path}:${site.line}:`)) site.targets.add(functions[id]);
};

function* insertions(node, file, parameters, statement) {
  if (/Declaration$|Statement$|^Property$|Definition$/.test(node.type)) statement = node;
  if (node.params) {
    const id = functions.push({ path: file, first: statement.loc.start.line, line: node.loc.start.line }) - 1;
    parameters = [...parameters, ...node.params.map((each) => each.name)];
    if (node.expression) yield* [[node.body.start, `($entered(${id}), `], [node.body.end, ")"]];
    else yield [node.body.start + 1, `$entered(${id});`];
  }
  const name = node.callee?.property ?? node.callee;
  const isNamed = name?.name && !node.callee.computed && !/^(call|apply|bind|require)$/.test(name.name);
  if (isNamed && !parameters.includes(node.callee.name) && node.end > node.callee.end) {
    const isNew = node.type === "NewExpression";
    const id = sites.push({ path: file, line: name.loc.start.line, name: name.name, isNew }) - 1;
    yield [node.end - 1, `...$calling(${id})`, node.arguments.at(-1)?.end];
  }
  for (const child of Object.values(node).flat()) {
    if (child?.type) yield* insertions(child, file, parameters, statement);
  }
}

const compile = Module.prototype._compile;
Module.prototype._compile = function (source, absolute, ...rest) {
  const file = path.relative(process.cwd(), absolute);
  if (traced.test(file)) {
    const tree = acorn.parse(source, { ecmaVersion: "latest", locations: true, allowReturnOutsideFunction: true });
    // Of two at one place, that of the outer node comes last.
    for (const [at, text, lastArgumentEnd] of [...insertions(tree, file, [], tree)].sort((a, b) => b[0] - a[0])) {
      const comma = lastArgumentEnd && !/^[\s)]*,/.test(source.slice(lastArgumentEnd, at)) ? ", " : "";
      source = source.slice(0, at) + comma + text + source.slice(at);
    }
  }
  return compile.call(this, source, absolute, ...rest);
};

process.on("exit", () => {
  // A class without a constructor leaves no trace.
  const known = sites.filter((site) => site.targets && (site.targets.size || !site.isNew));
  const lines = known.map((site) => JSON.stringify({ ...site, targets: [...site.targets] }) + "\n");
  fs.appendFileSync(process.env.TRACE, lines.join(""));
});
