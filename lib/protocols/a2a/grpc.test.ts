import { promisify } from "node:util";
import { StreamResponse, Task } from "@a2a-js/sdk";
import { A2AService } from "@a2a-js/sdk/server/grpc";
import { Server, ServerCredentials, status } from "@grpc/grpc-js";
import { expect, onTestFinished, test } from "vitest";
import { newCertificate } from "@/e2e/support/certificate";
import { chunk, task } from "@/e2e/support/wire";
import { readConfig } from "@/lib/platform/config";
import { openGrpcChannel } from "@/lib/platform/egress-grpc";
import { setRuntime } from "@/lib/platform/runtime";
import { firstOf } from "@/lib/protocols/driver";
import { readCard } from "./card";
import { chooseRoute } from "./choose-route";
import { getTask, sendMessage, subscribe } from "./client";

setRuntime({ config: readConfig({}) });
const { signal } = new AbortController();

async function serve(methods, { tls, credential, options } = {}) {
  const server = new Server(options);
  server.addService(A2AService, methods);
  const port = await promisify(server.bindAsync.bind(server))(
    "127.0.0.1:0",
    tls ?? ServerCredentials.createInsecure(),
  );
  onTestFinished(() => server.forceShutdown());
  const url = `${tls ? "https" : "http"}://127.0.0.1:${port}`;
  const route = { url, binding: "GRPC", version: "1.0", tenant: "" };
  const using = (one) => ({
    route,
    extensions: [],
    access: async () => ({ credential: one && { credential: one, origins: [url] } }),
  });
  return { ...using(credential), using, server };
}

const working = (_, done) => done(null, Task.fromJSON(task("WORKING")));
const failureOf = (promise) =>
  promise.then(
    () => "accepted",
    ({ outcome, reason }) => `${outcome} ${reason}`,
  );

test.each([
  ["agents.example:443", "https://agents.example/"],
  [" dns:///Agents.example:8443", "https://agents.example:8443/"],
  ["grpc://agents.example:50051", "http://agents.example:50051/"],
  ["grpcs://agents.example/a2a", "https://agents.example/"],
  ["localhost:50051", "http://localhost:50051/"],
])("a card's gRPC address %s is %s", (url, read) => {
  const card = { name: "A", supportedInterfaces: [{ url, protocolBinding: "GRPC", protocolVersion: "1.0" }] };
  expect(readCard(card, "https://agents.example/card.json").card.routes[0].url).toBe(read);
});

test("gRPC is chosen by its own address, and never by a path that another endpoint has too", () => {
  const routes = [
    { url: "https://agents.example/", binding: "JSONRPC" },
    { url: "https://agents.example:50051/", binding: "GRPC" },
  ];
  const chosen = (address) => chooseRoute({ routes }, routes[0].url, address).binding;
  expect([routes[1].url, "https://proxy.example/", null].map(chosen)).toEqual(["GRPC", "JSONRPC", "JSONRPC"]);
});

test("a credential goes as metadata, and is masked when it comes back", async () => {
  const echo = ({ metadata }, done) =>
    done(
      null,
      Task.fromJSON(
        task("WORKING", { text: `${metadata.get("authorization")} ${metadata.get("a2a-version")}` }),
      ),
    );
  const to = await serve({ getTask: echo }, { credential: { kind: "bearer", token: "secret-token-1" } });
  expect((await getTask(to, "t1", signal)).event.artifacts[0].parts).toEqual([{ text: "[redacted] 1.0" }]);
  const inQuery = to.using({ kind: "api_key", location: "query", name: "key", key: "secret-token-1" });
  expect(await failureOf(getTask(inQuery, "t1", signal))).toBe("refused other");
});

test("TLS needs an authority that is trusted, and presents the client's certificate", async () => {
  const [ours, theirs] = [newCertificate("taskbay"), newCertificate("agent")];
  const pair = { cert_chain: Buffer.from(theirs.cert), private_key: Buffer.from(theirs.key) };
  const tls = ServerCredentials.createSsl(Buffer.from(ours.cert), [pair], true);
  const credential = { kind: "mutual_tls", certificate: ours.cert, privateKey: ours.key, ca: theirs.cert };
  const to = await serve({ getTask: working }, { tls, credential });
  expect((await getTask(to, "t1", signal)).event.taskId).toBe("t1");
  expect(await failureOf(getTask(to.using({ ...credential, ca: undefined }), "t1", signal))).toBe(
    "unsent other",
  );
});

test("the egress guard judges the address that a name resolves to", async () => {
  const url = (await serve({})).route.url.replace("127.0.0.1", "localhost");
  await expect(openGrpcChannel({ allowPrivate: false, allowedOrigins: [] }, { url, signal })).rejects.toThrow(
    "is a private address",
  );
  (await openGrpcChannel({ allowPrivate: false, allowedOrigins: [url] }, { url, signal })).close();
});

test.each([
  [status.UNAUTHENTICATED, "refused unauthorized"],
  [status.NOT_FOUND, "refused task_not_found"],
  [status.UNIMPLEMENTED, "refused unsupported"],
  [status.INTERNAL, "unknown other"],
  [status.UNAVAILABLE, "unknown other"],
])("status %i is %s", async (code, meaning) => {
  const to = await serve({ getTask: (_, done) => done({ code, details: "No." }) });
  expect(await failureOf(getTask(to, "t1", signal))).toBe(meaning);
});

test("a message that is too large is refused, and one for a closed port is unsent", async () => {
  const to = await serve({ sendMessage: working }, { options: { "grpc.max_receive_message_length": 100 } });
  const send = () =>
    firstOf(
      sendMessage(
        to,
        { messageId: "m", parts: [{ text: "x".repeat(200) }], skillId: null },
        to.streaming,
        signal,
      ),
    );
  expect(await failureOf(send())).toBe("refused other");
  to.server.forceShutdown();
  expect(await failureOf(send())).toBe("unsent other");
});

test("a stream gives all of its events before the error that ends it", async () => {
  const to = await serve({
    subscribeToTask(call) {
      for (let at = 0; at < 100; at++) call.write(StreamResponse.fromJSON(chunk(String(at))));
      call.emit("error", { code: status.INTERNAL, details: "Broke." });
    },
  });
  const frames = [];
  const read = async () => {
    await subscribe(to, "t1", signal).next(undefined, (frame) => frames.push(frame) > 0);
  };
  await expect(read()).rejects.toThrow("The agent answered: Broke.");
  expect(frames).toHaveLength(100);
});
