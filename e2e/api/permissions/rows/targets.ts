/** What rows of several features act on. */

export const agent = ({ agentId }) => ({ id: agentId, agentId });

export const task = async (world) => {
  const { id, pauseId } = await world.ask("GET", `/tasks/${await world.task()}`);
  return { id, pauseId };
};

export const invitation = async ({ ask }) => {
  const { id, link } = await ask("POST", "/invitations", { role: "viewer" });
  return { id, secret: link.split("/").at(-1) };
};

export const operators = (path, body) => async (world) => ({
  id: (await world.callers["granted operator"].api("POST", path, body(null, world))).body.id,
});
