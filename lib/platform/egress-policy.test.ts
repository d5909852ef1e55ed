import { expect, test } from "vitest";
import { whyAddressIsRefused } from "./egress-policy";

const ORIGIN = "https://agent.example";

/** Whether the address may be dialled: by default, with its origin listed, and under local identity. */
const verdicts = (address) =>
  [
    { allowPrivate: false, allowedOrigins: [`${ORIGIN}:8443`] },
    { allowPrivate: false, allowedOrigins: [ORIGIN] },
    { allowPrivate: true, allowedOrigins: [] },
  ].map((policy) => whyAddressIsRefused(policy, ORIGIN, address) === null);

test.each([
  "0.0.0.0",
  "0.1.2.3",
  "::",
  "169.254.1.1",
  "fe80::1",
  "fe80::1%eth0",
  "224.0.0.1",
  "ff02::1",
  "255.255.255.255",
  "::ffff:169.254.1.1",
  "::ffff:0.0.0.0",
  "64:ff9b::a9fe:101",
  "2002:a9fe:101::",
])("%s is always refused", (address) => {
  expect(verdicts(address)).toEqual([false, false, false]);
});

test.each([
  "127.0.0.1",
  "::1",
  "10.0.0.1",
  "172.31.0.1",
  "192.168.1.1",
  "100.64.0.1",
  "fd00::1",
  "::ffff:7f00:1",
])("%s needs local identity or its origin listed", (address) => {
  expect(verdicts(address)).toEqual([false, true, true]);
});

test.each(["172.32.0.1", "2600::1", "::ffff:172.32.0.1"])("%s is public", (address) => {
  expect(verdicts(address)).toEqual([true, true, true]);
});
