import { notFound } from "@/lib/platform/errors";
import { problemResponse } from "@/lib/platform/problem";

/** Under /api a wrong address gets a problem, not the console's page. */
function refuse(): Response {
  return problemResponse(notFound("route"));
}

export { refuse as DELETE, refuse as GET, refuse as OPTIONS, refuse as PATCH, refuse as POST, refuse as PUT };
