// gitverdict for opencode: a brief, the guards, and findings after an edit and at the end of a turn.
import { advice, guard } from "./gitverdict/hook.js";

export const Gitverdict = async ({ client, directory }) => {
  const briefs = new Map();
  const held = new Set();
  const cutShort = new Set();
  const warn = (message) => client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  const about = (session, tool, args) => ({ cwd: directory, session_id: session, tool_name: tool, tool_input: args });

  async function stopped(id) {
    if (cutShort.delete(id) || held.delete(id)) return;
    const { data } = await client.session.get({ path: { id } });
    const text = data?.parentID ? undefined : await advice("Stop", about(id), warn);
    if (!text) return;
    held.add(id);
    await client.session.promptAsync({ path: { id }, body: { agent: data?.agent, parts: [{ type: "text", text }] } });
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!briefs.has(sessionID)) briefs.set(sessionID, advice("SessionStart", about(sessionID), warn));
      const text = await briefs.get(sessionID);
      if (text) output.system.push(text);
    },
    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      const { decision, reason } = await guard(about(sessionID, tool, args), warn);
      if (decision) throw new Error(reason);
    },
    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      const text = await advice("PostToolUse", about(sessionID, tool, args), warn);
      if (text) result.output += `\n\n${text}`;
    },
    event: async ({ event }) => {
      if (event.type === "session.error") cutShort.add(event.properties.sessionID);
      if (event.type === "session.idle") await stopped(event.properties.sessionID).catch(() => {});
    },
  };
};
