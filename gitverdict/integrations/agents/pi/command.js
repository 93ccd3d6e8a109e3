// /decision: the local engine, for the person.
import { spawnSync } from "node:child_process";

const ACTIONS = {
  init: "Download and time the models: init [all|multilingual|nli|laya]",
  start: "Keep the models loaded in a daemon",
  stop: "Stop the daemon and free the memory",
  status: "Show the daemon, settings and models",
  config: "Show or change a setting: config [NAME VALUE|NAME --unset]",
  test: "Ask a question whose answer is known",
  doctor: "Check models and keys",
  panel: "Open the settings screen",
};
const USAGE = Object.entries(ACTIONS)
  .map(([name, about]) => `/decision ${name.padEnd(7)} ${about}`)
  .join("\n");
const SECONDS = 3600; // init may download gigabytes

export function decisionCommand(program, bridge) {
  async function run(action, words, ctx) {
    if (action === "help") return USAGE;
    if (!Object.hasOwn(ACTIONS, action)) throw new Error(USAGE);
    if (action === "panel") {
      await showPanel(program, ctx);
      bridge.stop(); // the next one reads the new settings
      return "the panel is closed";
    }
    const ui = ctx.hasUI && ctx.ui;
    const result = await bridge.call(action, paramsOf(action, words), { cwd: ctx.cwd, ui, seconds: SECONDS });
    if (action === "stop") bridge.stop();
    const text = lines(result).join("\n");
    if (result.passed === false || result.healthy === false) throw new Error(text);
    return text;
  }

  return {
    description: `gitverdict's local engine: ${Object.keys(ACTIONS).join(" | ")}`,
    getArgumentCompletions: (prefix) =>
      Object.entries(ACTIONS)
        .filter(([name]) => name.startsWith(prefix))
        .map(([value, description]) => ({ value, label: value, description })),
    async handler(args, ctx) {
      const [first, ...words] = args.trim().split(/\s+/);
      const action = first.toLowerCase() || "status";
      const show = (text, level) => (ctx.hasUI ? ctx.ui.notify(text, level) : console.error(text));
      ctx.ui.setStatus("gitverdict", `decision ${action}...`);
      try {
        show(await run(action, words, ctx), "info");
      } catch (error) {
        show(error.message, "error");
      } finally {
        ctx.ui.setStatus("gitverdict", undefined);
      }
    },
  };
}

function paramsOf(action, words) {
  if (action === "init") return { models: words };
  if (words.length === 0) return {};
  const [name, ...value] = words;
  if (action !== "config" || value.length === 0) throw new Error(USAGE);
  return { [name.toLowerCase()]: value[0] === "--unset" ? null : value.join(" ") };
}

function lines(value, margin = "") {
  return Object.entries(value).flatMap(([key, inner]) => {
    const label = `${margin}${Array.isArray(value) ? "-" : `${key}:`}`;
    if (inner === null || typeof inner !== "object") return `${label} ${inner ?? "none"}`;
    return Object.keys(inner).length ? [label, ...lines(inner, `${margin}  `)] : `${label} none`;
  });
}

async function showPanel(program, ctx) {
  if (ctx.mode !== "tui") throw new Error("the panel needs Pi's terminal screen\nnext: git verdict engine panel");
  const ended = await ctx.ui.custom((tui, _theme, _keys, done) => {
    tui.stop();
    const result = spawnSync(program, ["engine", "panel"], { cwd: ctx.cwd, stdio: "inherit" });
    tui.start();
    tui.requestRender(true);
    done(result);
    return { render: () => [], invalidate() {} };
  });
  if (ended.status !== 0) throw new Error("the panel failed\nnext: to see why, run: git verdict engine panel");
}
