import { expect, test } from "vitest";
import { z } from "zod";
import { messageForPeople, nameSchema, parseInput } from "./input";

function refusalOf(schema, input) {
  try {
    parseInput(z.object({ value: schema }), { value: input });
  } catch (error) {
    return error;
  }
}

test.each([
  [nameSchema, undefined, "This is required."],
  [nameSchema, " ", "This must not be empty."],
  [nameSchema, "x".repeat(121), "This must have at most 120 characters."],
  [z.int().min(1), 0, "This must be at least 1."],
  [z.number().positive(), 0, "This must be more than 0."],
  [z.int(), 1.5, "This must be a whole number."],
  [z.coerce.number(), "many", "This must be a number."],
  [z.enum(["a"]), "b", "This is not a value that Taskbay accepts."],
  [z.string().min(2, "Name someone."), "", "Name someone."],
])("a refused value gets a sentence for people (%#)", (schema, input, message) => {
  expect(refusalOf(schema, input).fields).toEqual([{ path: "value", message }]);
});

test("the API's detail names the path of each problem", () => {
  expect(refusalOf(z.array(nameSchema), ["a", ""])).toMatchObject({
    code: "invalid_request",
    message: "value.1: must not be empty",
  });
});

test("with no field to stand beside, a problem names its value in words", () => {
  const error = refusalOf(z.object({ teamNames: z.array(nameSchema) }), { teamNames: [""] });
  expect(messageForPeople(error)).toBe("The team names must not be empty.");
});
