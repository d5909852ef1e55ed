import type { Operation } from "./operation";

export const systemOperations: Operation[] = [];
