import { UnsecuredJWT } from "jose";
import { expect, test } from "vitest";
import { profileFrom } from "./profile";

const email = "ada@example.com";
const read = (userinfo, claims) =>
  profileFrom(userinfo, new UnsecuredJWT({ iss: "https://id.example", sub: "1", ...claims }).encode());

test.each([false, "false", " False", 0, "no"])(
  "an address with email_verified: %j is dropped",
  (verified) => {
    expect(read({ email, email_verified: verified }).email).toBeNull();
    expect(read({ email }, { email_verified: verified }).email).toBeNull();
  },
);

test.each([true, "true", "True", undefined])("an address with email_verified: %j is kept", (verified) => {
  expect(read({ email, email_verified: verified }).email).toBe(email);
});

test("what userinfo lacks is taken from the ID token", () => {
  expect(read({ name: " " }, { name: "Ada", email })).toMatchObject({ name: "Ada", email });
  expect(read({ name: "Ada Lovelace" }, { name: "Ada" }).name).toBe("Ada Lovelace");
});
