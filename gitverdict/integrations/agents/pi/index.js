// gitverdict for Pi: a brief, the guards, findings after an edit and at the end, decision_* and /decision.
import { Bridge } from "./bridge.js";
import { decisionCommand } from "./command.js";
import { advice, guard } from "./hook.js";
import { PROGRAM, TOOLS } from "./installed.js";

const TOOL_SECONDS = 600; // a first question may download its model

export default function (pi) {
  const bridge = new Bridge(PROGRAM);

  let isBriefed = false;
  let wasHeld = false;
  for (const fresh of ["session_start", "session_compact"]) pi.on(fresh, () => void (isBriefed = false));

  pi.on("before_agent_start", async (_event, ctx) => {
    const content = isBriefed ? undefined : await advice("SessionStart", ...about(ctx));
    [isBriefed, wasHeld] = [true, false];
    return content && { message: { customType: "gitverdict", content, display: false } };
  });

  // Not through the bridge, where it would wait behind a download.
  pi.on("tool_call", async (event, ctx) => {
    const { decision, reason } = await guard(...about(ctx, event));
    if (!decision) return undefined;
    if (decision !== "ask") return { block: true, reason };
    const shown = `${visible(event.input.command ?? event.input.path)}\n\n${reason}`;
    if (ctx.hasUI && (await ctx.ui.confirm("Allow this?", shown))) return undefined;
    return { block: true, reason: `${reason} ${ctx.hasUI ? "The person said no." : "There is none to ask."}` };
  });

  pi.on("tool_result", async (event, ctx) => {
    const text = event.isError ? undefined : await advice("PostToolUse", ...about(ctx, event));
    return text && { content: [...event.content, { type: "text", text }] };
  });

  pi.on("agent_before_settle", async (event, ctx) => {
    const content = wasHeld || event.outcome !== "completed" ? undefined : await advice("Stop", ...about(ctx));
    if (!content) return undefined;
    wasHeld = true;
    const entry = { type: "custom_message", customType: "gitverdict", content, display: true };
    return { entries: [...event.entries, entry], continue: true };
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

// The request, and the way to warn the person.
function about(ctx, call) {
  const request = { cwd: ctx.cwd, session_id: ctx.sessionManager?.getSessionId() };
  const warn = (text) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text));
  return [{ ...request, tool_name: call?.toolName, tool_input: call?.input }, warn];
}

// The person must see what would run, and a control character could hide part of it.
function visible(text) {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (found) => `\\u{${found.codePointAt(0).toString(16)}}`);
}
