import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect } from "vitest";

const inCheckout = (name) => readFileSync(new URL(`../../${name}`, import.meta.url), "utf8");

/** Downloads both clients with no key and no sign-in, and compares them with this checkout's. */
export async function expectClientsServed(url, headers) {
  async function download(name) {
    const response = await fetch(`${url}/clients/${name}`, { headers, redirect: "manual" });
    expect(response.status, name).toBe(200);
    return Buffer.from(await response.arrayBuffer());
  }
  expect(String(await download("taskbay_client.py"))).toBe(inCheckout("clients/python/taskbay_client.py"));
  const { version } = JSON.parse(inCheckout("package.json"));
  expect(String(gunzipSync(await download("taskbay-client.tgz")))).toContain(`"version": "${version}"`);
}
