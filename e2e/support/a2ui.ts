/** A2UI 0.9 messages as an agent writes them. Unless told otherwise they are for the surface `s`. */

const CATALOG_ID = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";

const message = (kind, body) => ({ version: "v0.9", [kind]: { surfaceId: "s", ...body } });

export const create = (more) => message("createSurface", { catalogId: CATALOG_ID, ...more });
export const components = (list, more) => message("updateComponents", { components: list, ...more });
export const setData = (path, value, more) => message("updateDataModel", { path, value, ...more });
export const remove = (more) => message("deleteSurface", more);

export const a2uiPart = (...data) => ({ data, metadata: { mimeType: "application/a2ui+json" } });
export const shows = (messageId, ...messages) => ({
  messageId,
  role: "ROLE_AGENT",
  parts: [a2uiPart(...messages)],
});

export const at = (path) => ({ path });
export const call = (name, args) => ({ call: name, args });
export const format = (value) => ({ ...call("formatString", { value }), returnType: "string" });
export const one = (id, component, props) => ({ id, component, ...props });
export const text = (id, words, props) => one(id, "Text", { text: words, ...props });
export const button = (id, caption, action, props) => [
  one(id, "Button", { child: `${id}-caption`, action, ...props }),
  text(`${id}-caption`, caption),
];

const option = (label) => ({ label, value: label.toLowerCase() });

export const ORDER = {
  name: "",
  pin: "",
  rush: false,
  wrap: ["paper"],
  extras: [],
  copies: 1,
  when: "2027-03-04T09:30:00Z",
  status: "Draft",
  lines: [
    { id: "a", title: "Atlas", price: 1200, note: "" },
    { id: "b", title: "Bestiary", price: 8.5, note: "" },
  ],
};

/** An order form with every component of the Basic Catalog. All that it links to is under `elsewhere`. */
export const orderForm = (elsewhere) => [
  one("root", "Column", { children: ["head", "greeting", "tabs", "rule", "foot"] }),
  one("head", "Row", { children: ["cart", "title", "status"], align: "center" }),
  one("cart", "Icon", { name: "shoppingCart" }),
  text("title", "Your order", { variant: "h2", weight: 1 }),
  text("status", at("/status"), { variant: "caption" }),
  text(
    "greeting",
    format("For **${/name}**, on ${formatDate(value: ${/when}, format: 'EEEE d MMMM, HH:mm')}"),
  ),
  one("tabs", "Tabs", {
    tabs: [
      { title: "Details", child: "details" },
      { title: "Books", child: "lines" },
      { title: "Previews", child: "previews" },
    ],
  }),

  one("details", "Column", { children: ["who", "wrap", "extras", "copies", "when", "rush"] }),
  one("who", "Row", { children: ["name", "pin"] }),
  one("name", "TextField", {
    label: "Name",
    value: at("/name"),
    weight: 2,
    checks: [
      { condition: call("length", { value: at("/name"), min: 3 }), message: "At least three letters." },
    ],
  }),
  one("pin", "TextField", {
    label: "Door code",
    variant: "obscured",
    value: at("/pin"),
    weight: 1,
    checks: [
      { condition: call("regex", { value: at("/pin"), pattern: "^(\\d+)+$" }), message: "Digits only." },
    ],
  }),
  one("wrap", "ChoicePicker", {
    label: "Wrapping",
    displayStyle: "chips",
    options: ["Paper", "Cloth"].map(option),
    value: at("/wrap"),
  }),
  one("extras", "ChoicePicker", {
    label: "Extras",
    variant: "multipleSelection",
    filterable: true,
    options: ["Bookmark", "Card", "Ribbon"].map(option),
    value: at("/extras"),
  }),
  one("copies", "Slider", { label: "Copies", min: 1, max: 10, value: at("/copies") }),
  one("when", "DateTimeInput", { label: "Delivery", enableDate: true, enableTime: true, value: at("/when") }),
  one("rush", "CheckBox", { label: "Rush", value: at("/rush") }),

  one("lines", "List", { children: { componentId: "line", path: "/lines" } }),
  one("line", "Card", { child: "line-body" }),
  one("line-body", "Column", { children: ["line-price", "line-note"] }),
  text("line-price", format("${title}: ${formatCurrency(value: ${price}, currency: 'EUR')}")),
  one("line-note", "TextField", {
    label: format("Note on ${title}"),
    variant: "longText",
    value: at("note"),
  }),

  one("previews", "Column", { children: ["cover", "trailer", "reading", "shop"] }),
  one("cover", "Image", { url: `${elsewhere}/cover.png`, description: "The cover" }),
  one("trailer", "Video", { url: `${elsewhere}/trailer.mp4` }),
  one("reading", "AudioPlayer", { url: `${elsewhere}/reading.mp3`, description: "A reading" }),
  ...button("shop", "Visit the shop", { functionCall: call("openUrl", { url: `${elsewhere}/shop` }) }),

  one("rule", "Divider"),
  one("foot", "Row", { children: ["terms", "order"], justify: "spaceBetween" }),
  one("terms", "Modal", { trigger: "read", content: "small-print" }),
  ...button("read", "Terms", { event: { name: "terms" } }, { variant: "borderless" }),
  text("small-print", "No <b>refunds</b>."),
  ...button(
    "order",
    "Place the order",
    { event: { name: "order", context: { name: at("/name"), copies: at("/copies"), shop: 7 } } },
    {
      variant: "primary",
      checks: [{ condition: call("required", { value: at("/name") }), message: "Give a name first." }],
    },
  ),
];

/** The input of `sendSurfaceAction`, for a running task. */
export const PRESSED = {
  press: {
    action: { name: "go", surfaceId: "s", sourceComponentId: "b", context: {} },
    framing: { mediaType: "application/a2ui+json", packing: "list" },
    data: { name: "Ada" },
  },
  timestamp: "2027-01-05T10:00:00Z",
  pauseId: null,
  followsUp: false,
};
