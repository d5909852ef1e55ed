import type { ServerResponse } from "node:http";
import escapeHtml from "escape-html";
import { newSecret } from "@/lib/access";

/** What a browser with no key sees at any address. It stands alone, because nothing of the console is served to it. */

/** The colours of app/_ui/tokens.css. */
const STYLE = `
:root { color-scheme: light dark; --line: light-dark(#e3e4e8, #2a2c32); --ink: light-dark(#16171b, #f0f1f3) }
* { box-sizing: border-box; margin: 0 }
body { display: grid; place-items: center; min-height: 100dvh; padding: 1rem; color: var(--ink);
  background: light-dark(#f7f7f8, #0c0d0f); font: 0.875rem/1.55 ui-sans-serif, system-ui, sans-serif }
main { display: grid; gap: 1.25rem; width: 100%; max-width: 27rem }
header { display: flex; justify-content: center; align-items: center; gap: 0.5rem; font-weight: 600 }
section { display: grid; gap: 1rem; padding: 1.5rem; border: 1px solid var(--line); border-radius: 0.625rem;
  background: light-dark(#fff, #131417) }
h1 { font-size: 1.25rem; font-weight: 600 }
p { color: light-dark(#464a53, #b9bcc5) }
[role="alert"] { padding: 0.5rem 0.75rem; border-radius: 0.375rem; color: light-dark(#b8231c, #ff9189);
  background: light-dark(#fdefed, #2d1817) }
code { padding: 0.1rem 0.3rem; border-radius: 0.25rem; font: 0.8125rem ui-monospace, monospace; white-space: nowrap;
  color: var(--ink); background: light-dark(#ececef, #24262b) }
form { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 0.375rem 0.5rem }
label { grid-column: 1 / -1; font-weight: 500 }
input, button { height: 2.5rem; padding: 0 0.875rem; border-radius: 0.375rem; font: inherit }
input { border: 1px solid light-dark(#82868f, #71757f); background: none }
button { border: 0; font-weight: 500; cursor: pointer; color: light-dark(#fff, #0c0d0f);
  background: light-dark(#2151d6, #8aabff) }
footer { padding-top: 1rem; border-top: 1px solid var(--line) }`;

/** Takes a wrong key out of the address bar, and goes on once the link has been opened in another tab. */
const SCRIPT = `
const address = new URL(location.href);
address.searchParams.delete("key");
history.replaceState(null, "", address);
addEventListener("focus", async () => (await fetch("/api/v1/me")).ok && location.reload());`;

/** `address` is the page that was asked for, which the form leads back to. */
export function sendKeyPage(response: ServerResponse, address: URL, wrongKey: boolean): void {
  const nonce = newSecret();
  const query = [...address.searchParams].map(
    ([name, value]) => `<input type="hidden" name="${escapeHtml(name)}" value="${escapeHtml(value)}">`,
  );
  response.writeHead(401, {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": `default-src 'self'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'`,
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
  }).end(`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Open your link · Taskbay</title>
<script nonce="${nonce}">${SCRIPT}</script>
<style nonce="${nonce}">${STYLE}</style>
<link rel="icon" href="/icon.svg">
<main>
<header><img src="/icon.svg" alt="" width="20" height="20">Taskbay</header>
<section>
<h1>Open Taskbay with your link</h1>
${wrongKey ? '<p role="alert">That key is not the right one. It may be incomplete, or the key may have changed.</p>' : ""}
<p>The link is in the terminal where you started Taskbay. Open it once, and this browser stays signed in.</p>
<p>To print it again, run <code>npx taskbay link</code> in the same folder, or in a checkout <code>npm run -s taskbay -- link</code>.</p>
<form>
${query.join("")}
<label for="key">Or paste the link or its key</label>
<input id="key" name="key" type="password" autocomplete="off" required>
<button>Open</button>
</form>
<footer><p>A program sends the key as <code>Authorization: Bearer KEY</code>.</p></footer>
</section>
</main>
</html>`);
}
