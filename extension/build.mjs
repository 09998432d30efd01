// Builds what the .vsix holds: the bundles, and the server as a wheel with its pinned dependencies.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { build } from "esbuild";

const isWindows = process.platform === "win32";
const tools = ".tools/wheel";
const scripts = `${tools}/${isWindows ? "Scripts" : "bin"}`;

/** @type {(program: string, ...words: string[]) => void} */
const run = (program, ...words) => execFileSync(program, words, { stdio: "inherit" });

rmSync("dist", { recursive: true, force: true });
const bundled = { bundle: true, minify: true, outdir: "dist", target: "es2022" };
await build({
  ...bundled,
  entryPoints: [
    "extension/src/extension.ts",
    { in: "extension/src/server/language-client.ts", out: "language-client" },
  ],
  outbase: "extension/src",
  platform: "node",
  external: ["vscode", "./language-client.js"],
  // VS Code gives its API to what is loaded with `require`.
  supported: { "dynamic-import": false },
});
await build({
  ...bundled,
  entryPoints: ["extension/src/pictures/page.ts", "extension/src/pictures/page.css"],
});

if (!existsSync(`${scripts}/hatchling${isWindows ? ".exe" : ""}`)) {
  run(isWindows ? "python" : "python3", "-m", "venv", tools);
  run(`${scripts}/python`, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "hatchling>=1.27,<2");
}
// Its own launcher names the interpreter by a full path, which is wrong once the clone has moved.
run(`${scripts}/python`, "-m", "hatchling", "build", "--target", "wheel", "--directory", "dist/server");
copyFileSync("constraints.txt", "dist/server/constraints.txt");
copyFileSync("scripts/platforms.py", "dist/server/platforms.py");
