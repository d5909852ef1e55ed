import { completable, ResourceTemplate } from "@modelcontextprotocol/server";
import { z } from "zod";
import { startToolServer, text } from "../../support/tool-server";

/** The tools, resources and prompts that the scenarios of the conformance suite ask a server for, by name. */

const BYTES = btoa("Not really media");
const IMAGE = { type: "image", data: BYTES, mimeType: "image/png" };
const NOTE = { type: "text", text: "A note" };
const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "Embedded" } });

const asks =
  (method, params) =>
  async (_, { mcpReq }) =>
    text(JSON.stringify(await mcpReq.send({ method, params })));
const elicits = (properties) =>
  asks("elicitation/create", { message: "Tell me", requestedSchema: { type: "object", properties } });

const sendsThree =
  (method, paramsOf) =>
  async (_, { mcpReq }) => {
    for (const step of [0, 50, 100]) await mcpReq.notify({ method, params: paramsOf(step, mcpReq._meta) });
    return text("Done");
  };

const SIZES = ["small", "large"];
const TITLED_SIZES = SIZES.map((size) => ({ const: size, title: size.toUpperCase() }));

const TOOLS = {
  test_simple_text: () => ({ content: [NOTE] }),
  test_image_content: () => ({ content: [IMAGE] }),
  test_audio_content: () => ({ content: [{ type: "audio", data: BYTES, mimeType: "audio/wav" }] }),
  test_embedded_resource: () => ({ content: [embedded("test://embedded")] }),
  test_multiple_content_types: () => ({ content: [NOTE, IMAGE, embedded("test://embedded")] }),
  test_error_handling: () => ({ content: [NOTE], isError: true }),
  test_tool_with_logging: sendsThree("notifications/message", (data) => ({ level: "info", data })),
  test_tool_with_progress: sendsThree("notifications/progress", (progress, { progressToken }) => ({
    progressToken,
    progress,
    total: 100,
  })),
  test_sampling: asks("sampling/createMessage", {
    messages: [{ role: "user", content: NOTE }],
    maxTokens: 100,
  }),
  test_elicitation: elicits({ username: { type: "string" }, email: { type: "string" } }),
  test_elicitation_sep1034_defaults: elicits({
    name: { type: "string", default: "John Doe" },
    age: { type: "integer", default: 30 },
    score: { type: "number", default: 95.5 },
    status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
    verified: { type: "boolean", default: true },
  }),
  test_elicitation_sep1330_enums: elicits({
    untitledSingle: { type: "string", enum: SIZES },
    titledSingle: { type: "string", oneOf: TITLED_SIZES },
    legacyEnum: { type: "string", enum: SIZES, enumNames: ["Small", "Large"] },
    untitledMulti: { type: "array", items: { type: "string", enum: SIZES } },
    titledMulti: { type: "array", items: { anyOf: TITLED_SIZES } },
  }),
  // The server hangs up, and has the result for whoever resumes the stream.
  test_reconnection: (_, { http }) => (http.closeSSE(), text("Resumed")),
};

const WITH_DEFINITIONS = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  $defs: { address: { type: "object", properties: { city: { type: "string" } } } },
  properties: { address: { $ref: "#/$defs/address" } },
  additionalProperties: false,
};

function addResourcesAndPrompts(server) {
  const resource = (name, uri, content) =>
    server.registerResource(name, uri, { description: name }, ({ href }, variables) => ({
      contents: [{ uri: href, ...content(variables) }],
    }));
  resource("text", "test://static-text", () => ({ mimeType: "text/plain", text: "Some text" }));
  resource("binary", "test://static-binary", () => ({ mimeType: "image/png", blob: BYTES }));
  resource("data", new ResourceTemplate("test://template/{id}/data", {}), ({ id }) => ({
    text: `Data of ${id}`,
  }));
  for (const method of ["resources/subscribe", "resources/unsubscribe"])
    server.server.setRequestHandler(method, () => ({}));

  const prompt = (name, shape, content) =>
    server.registerPrompt(name, { description: name, argsSchema: shape && z.object(shape) }, (args) => ({
      messages: [{ role: "user", content: content(args) }],
    }));
  prompt("test_simple_prompt", undefined, () => NOTE);
  prompt("test_prompt_with_image", undefined, () => IMAGE);
  prompt("test_prompt_with_embedded_resource", { resourceUri: z.string() }, ({ resourceUri }) =>
    embedded(resourceUri),
  );
  prompt(
    "test_prompt_with_arguments",
    { arg1: completable(z.string(), () => SIZES), arg2: z.string() },
    (args) => ({
      type: "text",
      text: JSON.stringify(args),
    }),
  );
}

export async function startConformanceServer() {
  const server = await startToolServer("resumable", addResourcesAndPrompts);
  for (const [name, run] of Object.entries(TOOLS))
    server.tools[name] = { description: name, inputSchema: { type: "object" }, run };
  server.tools.json_schema_2020_12_tool = {
    description: "Has definitions",
    inputSchema: WITH_DEFINITIONS,
    run: () => text("Done"),
  };
  return server;
}
