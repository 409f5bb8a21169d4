// Builds ../bundle/panel.js, which is committed so that users need no Node.js. With --check, fails if it is stale.

import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const BUNDLE = "../bundle/panel.js";
const GLOBALS = {
  react: "React",
  recoil: "recoil",
  "@mui/material": "__mui__",
  "@fiftyone/operators": "__foo__",
  "@fiftyone/plugins": "__fop__",
  "@fiftyone/state": "__fos__",
  "@fiftyone/utilities": "__fou__",
};

const fromTheApp = {
  name: "from the App",
  setup(builder) {
    builder.onResolve({ filter: /^[^.]/ }, ({ path }) => (path in GLOBALS ? { path, namespace: "app" } : null));
    builder.onLoad({ filter: /./, namespace: "app" }, ({ path }) => ({
      contents: `module.exports = window.${GLOBALS[path]}`,
    }));
  },
};

const { outputFiles } = await build({
  entryPoints: ["./src/index.tsx"],
  banner: { js: "// Built from plugin/panel by `make panel`. Do not edit." },
  bundle: true,
  minify: true,
  target: "es2022",
  loader: { ".css": "text" },
  plugins: [fromTheApp],
  write: false,
});

if (!process.argv.includes("--check")) {
  writeFileSync(BUNDLE, outputFiles[0].text);
} else if (readFileSync(BUNDLE, "utf8") !== outputFiles[0].text) {
  console.error("plugin/bundle/panel.js is stale; run `make panel` and commit it.");
  process.exit(1);
}
