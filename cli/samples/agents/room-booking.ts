import { z } from "zod";
import { A2UI_TYPES, A2UI_VERSION, BASIC_CATALOG } from "@/lib/model/a2ui/in-parts";
import { A2UI } from "@/lib/protocols/a2a/extensions";
import type { SampleInput, Sample } from "../sample";
import type { ScriptSteps } from "../steps";

const [MEDIA_TYPE] = A2UI_TYPES;
const SURFACE = "booking";
const ROOMS = { Harbour: 4, Orchard: 8, Summit: 20 };

const bookingSchema = z.object({
  topic: z.string().trim().min(1).max(200),
  room: z.tuple([z.enum(["Harbour", "Orchard", "Summit"])]),
  people: z.int().min(1).max(ROOMS.Summit),
});
const answerSchema = z.tuple([
  z.object({ action: z.object({ name: z.literal("book"), context: bookingSchema }) }),
]);

const hasTopic = { call: "required", args: { value: { path: "/topic" } } };
const fitsTitle = { call: "length", args: { value: { path: "/topic" }, max: 200 } };

const FORM = [
  { id: "root", component: "Column", children: ["title", "topic", "room", "people", "summary", "book"] },
  { id: "title", component: "Text", variant: "h3", text: "Book a sample room" },
  {
    id: "topic",
    component: "TextField",
    label: "Topic",
    value: { path: "/topic" },
    checks: [{ condition: fitsTitle, message: "Keep it to 200 characters." }],
  },
  {
    id: "room",
    component: "ChoicePicker",
    label: "Room",
    displayStyle: "chips",
    options: Object.entries(ROOMS).map(([value, seats]) => ({ value, label: `${value}, ${seats} seats` })),
    value: { path: "/room" },
  },
  { id: "people", component: "Slider", label: "People", min: 1, max: 20, value: { path: "/people" } },
  {
    id: "summary",
    component: "Text",
    variant: "caption",
    text: {
      call: "formatString",
      args: {
        value: "${/room/0} for ${/people} ${pluralize(value: ${/people}, one: 'person', other: 'people')}",
      },
      returnType: "string",
    },
  },
  {
    id: "book",
    component: "Button",
    variant: "primary",
    child: "bookLabel",
    checks: [{ condition: hasTopic, message: "Name a topic first." }],
    action: {
      event: {
        name: "book",
        context: { topic: { path: "/topic" }, room: { path: "/room" }, people: { path: "/people" } },
      },
    },
  },
  { id: "bookLabel", component: "Text", text: "Book" },
];

const RECEIPT = [
  { id: "root", component: "Row", align: "center", children: ["tick", "receipt"] },
  { id: "tick", component: "Icon", name: "check" },
  { id: "receipt", component: "Text", text: { path: "/receipt" } },
];

export const roomBooking: Sample = {
  slug: "room-booking",
  name: "Room booking",
  description: "Sample agent: shows a booking form as an A2UI surface, and updates it. It books nothing.",
  skill: {
    name: "Book a room",
    description: "Pauses on an A2UI surface, checks the action that comes back, and shows a receipt.",
    examples: ["Book a room for tomorrow", "Find a room for the design review"],
  },
  outputModes: ["text/plain", MEDIA_TYPE],
  extensions: [{ uri: A2UI, params: { supportedCatalogIds: [BASIC_CATALOG] } }],
  behaviour: { kind: "task", start: showForm, resume: book },
};

function showForm(steps: ScriptSteps): Promise<void> {
  return steps.ask(
    "Which room would you like?",
    surfacePart({
      createSurface: { catalogId: BASIC_CATALOG },
      updateComponents: { components: FORM },
      updateDataModel: { value: { topic: "", room: ["Harbour"], people: 2 } },
    }),
  );
}

async function book(steps: ScriptSteps, { data }: SampleInput): Promise<void> {
  const answer = answerSchema.safeParse(data);
  if (!answer.success) return steps.ask("Fill in the form and press Book.");
  const { topic, room: rooms, people } = answer.data[0].action.context;
  const [room] = rooms;
  if (people > ROOMS[room]) {
    return steps.ask(
      `${room} seats only ${ROOMS[room]}, so I have picked Summit. Press Book if that suits you.`,
      surfacePart({ updateDataModel: { path: "/room", value: ["Summit"] } }),
    );
  }
  await steps.say(
    "Booked. This is sample data: no room is reserved.",
    surfacePart({
      updateDataModel: { path: "/receipt", value: `${room} is booked for ${people}: ${topic}` },
      updateComponents: { components: RECEIPT },
    }),
  );
}

/** One message for each entry, in order. */
function surfacePart(messages: Record<string, object>): object {
  const data = Object.entries(messages).map(([kind, body]) => ({
    version: A2UI_VERSION,
    [kind]: { surfaceId: SURFACE, ...body },
  }));
  return { data, mediaType: MEDIA_TYPE, metadata: { mimeType: MEDIA_TYPE } };
}
