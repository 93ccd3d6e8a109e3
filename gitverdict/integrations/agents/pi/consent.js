// Asking the person before a cloud is called. A yes is the flag of one bridge process, and ends with it.
const CALLS = 20;

// `send(method, params)` calls the bridge; `restart(flags)` replaces it.
export async function withConsent(method, params, { ui, signal }, { send, restart, stop }) {
  try {
    const result = await send(method, params);
    if (!ui || result.mode !== "ask" || !("choice" in result)) return result;
  } catch (error) {
    if (!ui || error.type !== "consent_needed") throw error;
  }
  const { settings, keys } = await send("status");
  const { provider } = settings;
  if (!(provider in keys)) return send(method, params); // it is no cloud any more
  const about = `Up to ${CALLS} calls in this session may send their state and questions to ${provider}, which may charge you.`;
  if (!(await ui.confirm(`Allow ${provider}?`, about, { signal }))) {
    if (method === "where") return send("referee", { ...params, n: undefined, tool: "conclude" });
    throw new Error(`the person said no to ${provider}, and nothing was sent\nnext: do without it, or they run: /decision config provider local`);
  }
  restart(["--allow-cloud", "--cloud-calls", `${CALLS}`]);
  try {
    const now = await send("status");
    if (now.settings.provider !== provider || !now.cloud_calls_left) {
      throw new Error("the provider changed while the person was asked, and nothing was sent\nnext: try again");
    }
  } catch (error) {
    stop();
    throw error;
  }
  return send(method, params);
}
