import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { afterAll } from "vitest";

/**
 * For a test file that drains while mail is sent. SMTP writes in small pieces, which the kernel holds back for up to
 * 40 ms (Nagle's algorithm), and `drain` would take that silence for the end of the work.
 */
export function sendWithoutDelay() {
  const setNoDelay = ({ socket }) => socket.setNoDelay();
  for (const channel of ["net.client.socket", "net.server.socket"]) {
    subscribe(channel, setNoDelay);
    afterAll(() => void unsubscribe(channel, setNoDelay));
  }
}
