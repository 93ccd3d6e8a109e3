// gitverdict for Pi: the shield before each shell command, the decision_* tools and /decision.
import { execFile } from "node:child_process";
import { Bridge } from "./bridge.js";
import { decisionCommand } from "./command.js";
import { PROGRAM, TOOLS } from "./installed.js";

const SHIELD_SECONDS = 60;
const TOOL_SECONDS = 600; // a first question may download its model

export default function (pi) {
  const bridge = new Bridge(PROGRAM);

  pi.on("tool_call", async (event, ctx) => {
    if (event.toolName !== "bash") return undefined;
    const { decision, reason } = await shield(event.input, ctx.cwd);
    if (!decision) return undefined;
    if (decision !== "ask") return { block: true, reason };
    if (ctx.hasUI && (await ctx.ui.confirm("Run this command?", `${visible(event.input.command)}\n\n${reason}`))) {
      return undefined;
    }
    return { block: true, reason: `${reason} ${ctx.hasUI ? "The person said no." : "There is none to ask."}` };
  });

  for (const { name, method, description, parameters } of TOOLS) {
    pi.registerTool({
      name,
      label: name,
      description,
      parameters,
      async execute(_id, params, signal, _onUpdate, ctx) {
        const ui = ctx.hasUI && ctx.ui;
        const result = await bridge.call(method, params, { cwd: ctx.cwd, ui, signal, seconds: TOOL_SECONDS });
        return { content: [{ type: "text", text: JSON.stringify(result) }], details: result };
      },
    });
  }

  pi.registerCommand("decision", decisionCommand(PROGRAM, bridge));
  pi.on("session_shutdown", () => bridge.stop());
}

// Not through the bridge, where it would wait behind a download. Pi blocks the command if this throws.
async function shield(input, cwd) {
  const answer = await new Promise((resolve, reject) => {
    const child = execFile(PROGRAM, ["agent-hook", "pi"], { cwd, timeout: SHIELD_SECONDS * 1000 }, (error, out) => {
      if (!error) return resolve(out);
      const next = "if that lasts, a person must install it or run: git verdict integrate pi";
      reject(new Error(`gitverdict could not check this command: ${error.message}\nnext: ${next}`));
    });
    child.stdin.on("error", () => {}); // the callback tells of it
    child.stdin.end(JSON.stringify({ tool_name: "bash", tool_input: input, cwd }));
  });
  return JSON.parse(answer);
}

// The person must see what would run, and a control character could hide part of it.
function visible(text) {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (found) => `\\u{${found.codePointAt(0).toString(16)}}`);
}
