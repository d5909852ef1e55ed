import { serveCall, serveCard } from "@/lib/gateways/a2a/serve";
import { wrongMethod } from "@/lib/platform/problem";

type Context = { params: Promise<{ id: string }> };

export async function POST(request: Request, { params }: Context): Promise<Response> {
  return serveCall(request, (await params).id);
}

/** For a client that is given the gateway's address where it wants that of a card. */
export async function GET(request: Request, { params }: Context): Promise<Response> {
  return serveCard(request, (await params).id);
}

const refuse = (): Response => wrongMethod(["GET", "POST"]);
export { refuse as DELETE, refuse as OPTIONS, refuse as PATCH, refuse as PUT };
