// Calls `git verdict agent-hook`, with requests in the form of Claude Code's.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { AGENT, PROGRAM, REQUIRED, TOOL_NAMES } from "./installed.js";

const SECONDS = 60;
let warned = false;

// The objection, if any. This throws when the call cannot be checked, and the agent then blocks it.
export async function guard(request, warn) {
  if (!TOOL_NAMES.before.includes(request.tool_name)) return {};
  try {
    return await ask({ hook_event_name: "PreToolUse", ...request }, warn);
  } catch (error) {
    const next = `if that lasts, a person must install it or run: git verdict integrate ${AGENT}`;
    throw new Error(`gitverdict could not check this command: ${error.message}\nnext: ${next}`);
  }
}

// What the model should be told, if anything. Advice that fails is left out.
export async function advice(event, request, warn) {
  if (request.tool_name && !TOOL_NAMES.after.includes(request.tool_name)) return undefined;
  const answer = await ask({ hook_event_name: event, ...request }, warn).catch(() => ({}));
  return answer.hookSpecificOutput?.additionalContext ?? answer.reason;
}

async function ask(request, warn) {
  const isInstalled = (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(resolve(folder, PROGRAM)));
  if (!isInstalled && !REQUIRED) {
    if (!warned) warn("gitverdict is not installed, so its checks of this agent are off. Install it to turn them on.");
    warned = true;
    return {};
  }
  const answer = await new Promise((done, fail) => {
    const child = execFile(PROGRAM, ["agent-hook", AGENT], { timeout: SECONDS * 1000 }, (error, out) =>
      error ? fail(error) : done(out),
    );
    child.stdin.on("error", () => {}); // the callback tells of it
    child.stdin.end(JSON.stringify(request));
  });
  return JSON.parse(answer);
}
