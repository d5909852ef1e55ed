const MASK = "[redacted]";
/** Anything shorter turns up in honest content and in the protocol's own words, which masking would break. */
const MIN_LENGTH = 8;
/** A regular expression has a largest size, and its error would quote the secret. */
const MAX_PIECE = 1000;

export interface Redactor {
  /** For an answer, before it is parsed: JSON stays JSON, and base64 stays base64. */
  content(text: string): string;
  /** For an error's text, where even a short secret is masked. */
  message(text: string): string;
}

export const NO_SECRETS: Redactor = { content: (text) => text, message: (text) => text };

/** Masks these secrets wherever the other side repeats one: as it is, escaped for JSON or a URL, or in base64. */
export function redactorFor(secrets: string[]): Redactor {
  const long = secrets.filter(({ length }) => length >= MIN_LENGTH);
  const [plain, any, encoded] = [anyOf(long), anyOf(secrets), anyOf(long.flatMap(base64Cores))];
  // "Kioq" is "***", so a file that held the secret still opens.
  const stars = (core: string): string => "Kioq".repeat(core.length / 4);
  return {
    content: (text) => text.replace(plain, MASK).replace(encoded, stars),
    message: (text) => text.replace(any, MASK).replace(encoded, stars),
  };
}

/** What a secret becomes inside a longer base64 text, at each of the three offsets that it can have. */
function base64Cores(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return [0, 1, 2].map((start) =>
    bytes.toString("base64", start, bytes.length - ((bytes.length - start) % 3)),
  );
}

function anyOf(secrets: string[]): RegExp {
  const pieces = secrets.flatMap(piecesOf).sort((one, other) => other.length - one.length);
  return new RegExp(pieces.map((piece) => piece.map(spellingsOf).join("")).join("|") || "(?!)", "g");
}

function piecesOf(secret: string): string[][] {
  const characters = [...secret];
  const count = Math.ceil(characters.length / MAX_PIECE);
  // Equal in size, so that the last is not short enough to match by chance, and whole groups of base64.
  const size = Math.ceil(characters.length / count / 4) * 4;
  return Array.from({ length: count }, (_, at) => characters.slice(at * size, (at + 1) * size));
}

function spellingsOf(character: string): string {
  if (/[\w-]/.test(character)) return character;
  const units = character.split("").map((unit) => unit.charCodeAt(0).toString(16).padStart(4, "0"));
  const eitherCase = (hex: string): string => hex.replace(/[a-f]/g, (x) => `[${x}${x.toUpperCase()}]`);
  // JSON inside a JSON string doubles its backslashes.
  const spellings = [
    `\\\\{0,3}${units.map((unit) => `\\u${unit}`).join("")}`,
    units.map((unit) => `\\\\{1,2}u${eitherCase(unit)}`).join(""),
    eitherCase(Buffer.from(character).toString("hex").replace(/../g, "%$&")),
    ...(character === " " ? ["\\+"] : []),
  ];
  return `(?:${spellings.join("|")})`;
}
