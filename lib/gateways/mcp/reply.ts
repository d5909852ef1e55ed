import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import { deadline } from "@/lib/platform/deadline";
import { restoreIntegers } from "@/lib/platform/exact-integers";
import { LIMITS } from "@/lib/platform/limits";
import { type Bookmark, eventIdOf, RECONNECT_MS } from "./bookmark";

/** Proxies and clients give up on a connection that stays silent. */
const KEEP_ALIVE_MS = 10_000;

interface Chunk {
  bytes: Buffer;
  onWritten(written: boolean): void;
}

/** The answer to one HTTP request: a stream of events, or plain JSON if its only message comes soon and has no bookmark. */
export class Reply {
  readonly response: Promise<Response>;
  /** Aborts when the client hangs up, or has been given everything. */
  readonly gone: AbortSignal;
  readonly headers = new Headers({ "cache-control": "no-store, no-transform", "x-accel-buffering": "no" });
  canStream: boolean;
  private respond = (_response: Response): void => {};
  private begun: "json" | "stream" | null = null;
  private ended = false;
  private bookmark: Bookmark | null = null;
  /** The first may be on its way out. */
  private readonly queue: Chunk[] = [];
  private queuedBytes = 0;
  private wake = (): void => {};
  private readonly hangUp: () => void;

  constructor(request: Request) {
    this.response = new Promise((resolve) => (this.respond = resolve));
    this.canStream = /text\/event-stream|\*\/\*/.test(request.headers.get("accept") ?? "*/*");
    ({ signal: this.gone, abort: this.hangUp } = deadline(null, request.signal));
    if (this.gone.aborted) return;
    const timer = setInterval(() => this.keepAlive(), KEEP_ALIVE_MS).unref();
    this.gone.addEventListener("abort", () => {
      clearInterval(timer);
      for (const { onWritten } of this.queue.splice(0)) onWritten(false);
      this.wake();
    });
  }

  /** A response's headers wait for its first bytes, so these are sent at once. */
  openStream(): void {
    if (this.begun) return;
    this.begin("stream", 200);
    void this.write(this.bookmark ? `retry: ${RECONNECT_MS}\n${this.event("")}` : ":\n\n");
  }

  /** Only for a client that takes an event with no data. */
  setBookmark(bookmark: Bookmark): void {
    if (!this.canStream) return;
    this.bookmark = bookmark;
    if (this.begun === "stream") void this.write(this.event(""));
  }

  keepAlive(): void {
    if (this.begun === "stream") void this.write(":\n\n");
    else if (this.canStream) this.openStream();
  }

  /** Sends something ahead of the answer. False if the client cannot get it. */
  notify(message: JSONRPCMessage): boolean {
    if (this.canStream) this.openStream();
    if (this.begun !== "stream" || this.ended || this.gone.aborted) return false;
    void this.answer(message);
    return true;
  }

  /** Resolves with whether it was written while the client was still there. */
  answer(message: object, status = 200): Promise<boolean> {
    const json = restoreIntegers(JSON.stringify(message));
    if (this.bookmark && status === 200) this.openStream();
    // Some clients reconnect even after their answer.
    if (this.bookmark && !("method" in message)) this.bookmark = {};
    if (this.begun) return this.write(this.event(json));
    this.begin("json", status);
    return this.write(json);
  }

  /** `status` is that of a reply with nothing in it. */
  end(status = 202): void {
    this.ended = true;
    this.wake();
    if (this.begun) return;
    this.respond(new Response(null, { status, headers: this.headers }));
    this.hangUp();
  }

  private event(data: string): string {
    return `event: message\n${this.bookmark ? `id: ${eventIdOf(this.bookmark)}\n` : ""}data: ${data}\n\n`;
  }

  private begin(kind: "json" | "stream", status: number): void {
    this.begun = kind;
    this.headers.set("content-type", kind === "json" ? "application/json" : "text/event-stream");
    let outgoing: Chunk | undefined;
    const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      // The server asks for more only once it has written the last chunk.
      if (outgoing) this.queue.shift()?.onWritten(true);
      while (this.queue.length === 0 && !this.ended && !this.gone.aborted)
        await new Promise<void>((resolve) => (this.wake = resolve));
      outgoing = this.queue[0];
      this.queuedBytes -= outgoing?.bytes.length ?? 0;
      if (outgoing) return controller.enqueue(outgoing.bytes);
      this.hangUp();
      controller.close();
    };
    const body = new ReadableStream({ pull, cancel: this.hangUp }, { highWaterMark: 0 });
    this.respond(new Response(body, { status, headers: this.headers }));
  }

  private write(text: string): Promise<boolean> {
    // A client that does not read must not fill the memory.
    if (this.queuedBytes > LIMITS.answerBytes) this.hangUp();
    if (this.gone.aborted || this.ended) return Promise.resolve(false);
    return new Promise((onWritten) => {
      const bytes = Buffer.from(text);
      this.queuedBytes += bytes.length;
      this.queue.push({ bytes, onWritten });
      this.wake();
    });
  }
}
