import { A2UI_LIMITS, SurfaceError } from "./limits";

const SPACE = /\s*/y;
const WORD = /[^\s(){},:'"]+/y;
const NUMBER = /^-?\d+(\.\d+)?$/;
const KEYWORDS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);
const ESCAPES = new Map([
  ["n", "\n"],
  ["t", "\t"],
]);

/** Cuts the text of `formatString` into literals, and the bindings and calls that its `${…}` stand for. */
export function readTemplate(text: string): unknown[] {
  return new TemplateParser(text).pieces();
}

class TemplateParser {
  private at = 0;

  constructor(private readonly text: string) {}

  pieces(): unknown[] {
    const { text } = this;
    const pieces: unknown[] = [];
    for (let start = text.indexOf("${"); start !== -1; start = text.indexOf("${", this.at)) {
      const escaped = text[start - 1] === "\\";
      pieces.push(text.slice(this.at, escaped ? start - 1 : start));
      this.at = escaped ? start + 2 : start;
      pieces.push(escaped ? "${" : this.expression(0));
    }
    return [...pieces, text.slice(this.at)];
  }

  private expression(depth: number): unknown {
    if (depth > A2UI_LIMITS.depth) throw new SurfaceError("An expression is nested too deeply.");
    if (this.takes("${")) {
      const inner = this.expression(depth + 1);
      this.expect("}");
      return inner;
    }
    for (const quote of ["'", '"']) if (this.takes(quote)) return this.quoted(quote);
    const word = this.word();
    if (this.takes("(")) return { call: word, args: this.args(depth) };
    if (KEYWORDS.has(word)) return KEYWORDS.get(word);
    return NUMBER.test(word) ? Number(word) : { path: word };
  }

  private args(depth: number): object {
    const args: [string, unknown][] = [];
    while (!this.takes(")")) {
      if (args.length > 0) this.expect(",");
      const name = this.word();
      this.expect(":");
      args.push([name, this.expression(depth + 1)]);
    }
    return Object.fromEntries(args);
  }

  private quoted(quote: string): string {
    let content = "";
    for (let next = this.character(); next !== quote; next = this.character()) {
      const escaped = next === "\\" && this.character();
      content += escaped ? (ESCAPES.get(escaped) ?? escaped) : next;
    }
    return content;
  }

  private character(): string {
    return this.text[this.at++] ?? this.fail();
  }

  private word(): string {
    this.match(SPACE);
    return this.match(WORD) || this.fail();
  }

  private takes(token: string): boolean {
    this.match(SPACE);
    const found = this.text.startsWith(token, this.at);
    if (found) this.at += token.length;
    return found;
  }

  private expect(token: string): void {
    if (!this.takes(token)) this.fail();
  }

  private match(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0] ?? "";
    this.at += found.length;
    return found;
  }

  private fail(): never {
    throw new SurfaceError("An expression in its text cannot be read.");
  }
}
