import { CircleDashed, CircleX } from "lucide-react";
import type { StatusLook } from "@/app/_ui/status";

export const FAILED: StatusLook = { icon: CircleX, tone: "danger", label: "Failed" };
export const RETRYING: StatusLook = { icon: CircleDashed, tone: "ink", label: "Retrying" };
