/** JavaScript would round an ID such as 9007199254740993 on its way from a tool to a client, so it travels as a string. */

export function protectIntegers(json: string): string {
  if (!/\d{16}/.test(json)) return json;
  let inString = false;
  return json.replace(/\\.|"|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])/g, (found) => {
    if (found === '"') inString = !inString;
    return inString || !/^-?\d/.test(found) || Number.isSafeInteger(Number(found))
      ? found
      : `"#integer:${found}"`;
  });
}

export function restoreIntegers(json: string): string {
  return json.replace(/(?<=[:,[])"#integer:(-?\d+)"(?=[,\]}])/g, "$1");
}
