// For the tests of `taskbay-gate mcp` that play the client and the server themselves, line by line.
import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import { setUpGate } from "./gate-command";

export const PAY = {
  name: "pay",
  inputSchema: { type: "object", properties: { amount: { type: "number" }, purse: { type: "object" } } },
};
export const PAID = { content: [{ type: "text", text: "Paid" }] };

/** The program behind the gate only passes its lines to the test and back. */
const PIPE = `const socket = net.connect(process.env.PORT, "127.0.0.1");
  process.stdin.pipe(socket).pipe(process.stdout);
  socket.on("close", () => process.exit(3));`;

export const until = (read) => expect.poll(read, { interval: 10, timeout: 20_000 });

function peer(input, output, onMessage?) {
  const [lines, got] = [[], []];
  createInterface({ input }).on("line", (line) => {
    lines.push(line);
    got.push(JSON.parse(line));
    onMessage?.(got.at(-1));
  });
  const sendLine = (line) => output.write(Buffer.concat([Buffer.from(line), Buffer.from("\n")]));
  const send = (message) => sendLine(JSON.stringify({ jsonrpc: "2.0", ...message }));
  async function first(matches) {
    await until(() => got.some(matches)).toBe(true);
    return got.find(matches);
  }
  return { lines, got, send, sendLine, first, end: () => output.end() };
}

/** `start()` starts the gate, and can do so again in the same home. The server lists `pages`, and answers pings. */
export async function setUpMcpGate() {
  const setup = await setUpGate();
  async function start({ flags = [], args = [] } = {}) {
    const listener = createServer().listen(0, "127.0.0.1");
    onTestFinished(() => void listener.close());
    await once(listener, "listening");
    const gate = setup.startGate(["mcp", ...flags, "--", process.execPath, "-e", PIPE, "--", ...args], {
      input: null,
      env: { PORT: `${listener.address().port}` },
    });
    const [socket] = await once(listener, "connection");
    socket.setNoDelay().on("error", () => {});
    onTestFinished(() => void socket.destroy());

    const server = peer(socket, socket, ({ id, method, params }) => {
      if (method === "ping") server.send({ id, result: {} });
      if (method !== "tools/list") return;
      const page = Number(params.cursor ?? 0);
      const nextCursor = server.pages[page + 1] && `${page + 1}`;
      server.send({ id, result: { tools: server.pages[page], nextCursor } });
    });
    server.pages = [[PAY]];
    server.calls = () => server.got.filter(({ method }) => method === "tools/call");
    server.call = async (index = 0) => {
      await until(() => server.calls().length).toBeGreaterThan(index);
      return server.calls()[index];
    };

    const client = peer(gate.child.stdout, gate.child.stdin);
    client.answer = (id) => client.first((message) => message.id === id && !message.method);
    client.pay = (id, more?) =>
      client.send({ id, method: "tools/call", params: { name: "pay", arguments: { amount: 5 }, ...more } });
    /** Once this resolves, the gate has read all that either side sent before it. */
    client.sync = () => {
      const id = crypto.randomUUID();
      client.send({ id, method: "ping" });
      return client.answer(id);
    };
    client.cancel = (requestId) => {
      client.send({ method: "notifications/cancelled", params: { requestId } });
      return client.sync();
    };
    return { ...gate, client, server, taskbay: setup.taskbay };
  }
  return { ...setup, start };
}

export const startMcpGate = async (options?) => (await setUpMcpGate()).start(options);

export const textOf = ({ result }) => result.content.map(({ text }) => text).join("\n");
