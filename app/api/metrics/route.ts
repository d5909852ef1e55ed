import { metrics } from "@/lib/operations/system/metrics";
import { onlyGet, problemResponse } from "@/lib/platform/problem";
import { runtime } from "@/lib/platform/runtime";

export function GET({ headers }: Request): Promise<Response> {
  return metrics(runtime().config.metricsToken, headers.get("authorization")).catch(problemResponse);
}

export { onlyGet as DELETE, onlyGet as OPTIONS, onlyGet as PATCH, onlyGet as POST, onlyGet as PUT };
