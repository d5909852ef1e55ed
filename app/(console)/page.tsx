import { redirect } from "next/navigation";
import { currentActor } from "./_server/actor";

export default async function HomePage(): Promise<never> {
  await currentActor();
  redirect("/inbox");
}
