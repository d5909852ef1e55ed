import { messageOf, TaskbayError } from "@/lib/platform/errors";
import { outageOf } from "@/lib/platform/outage";
import { program } from "./program";

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof TaskbayError) console.error(error.message);
  else
    console.error(
      outageOf(error) ? `The database cannot be reached, or a disk is full: ${messageOf(error)}` : error,
    );
  process.exitCode = 1;
}
// Next.js keeps handles open after it has closed.
process.exit();
