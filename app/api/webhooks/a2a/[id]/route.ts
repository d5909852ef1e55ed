import { hasCode } from "@/lib/platform/errors";
import { problemResponse, wrongMethod } from "@/lib/platform/problem";
import { receivePush } from "@/lib/tasks";

export async function POST(
  request: Request,
  { params }: { params: Promise<{ id: string }> },
): Promise<Response> {
  try {
    await receivePush((await params).id, request.headers, request.body);
    return new Response(null, { status: 204 });
  } catch (error) {
    const refusal = problemResponse(error);
    if (hasCode(error, "rate_limited")) refusal.headers.set("retry-after", "60");
    return refusal;
  }
}

function onlyPost(): Response {
  return wrongMethod(["POST"]);
}

export { onlyPost as DELETE, onlyPost as GET, onlyPost as OPTIONS, onlyPost as PATCH, onlyPost as PUT };
