import { InvalidArgumentError, Option } from "commander";
import { LOCAL_SLUG } from "@/lib/access";
import { expandHome } from "@/lib/platform/config";

export function dataDirOption(): Option {
  const description = "where the embedded database and the objects are kept (default: .taskbay)";
  return new Option("--data-dir <dir>", description).argParser((typed) => {
    // An unset shell variable would otherwise make the current directory the data directory.
    if (typed.trim() !== "") return typed;
    throw new InvalidArgumentError("It must name a directory.");
  });
}

export function orgOption(): Option {
  return new Option("--org <slug>", "the organization").default(LOCAL_SLUG);
}

/** No command takes `-` for standard input or output, so it is refused. */
export function fileName(typed: string): string {
  const name = expandHome(typed.trim());
  if (name !== "" && name !== "-" && !name.endsWith("/")) return name;
  throw new InvalidArgumentError("It must name a file.");
}
