import { readiness } from "@/lib/operations/system/ready";
import { onlyGet, problemResponse } from "@/lib/platform/problem";

export function GET(): Promise<Response> {
  return readiness().catch(problemResponse);
}

export { onlyGet as DELETE, onlyGet as OPTIONS, onlyGet as PATCH, onlyGet as POST, onlyGet as PUT };
