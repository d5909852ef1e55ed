import { ADMIN_PAGE, ADMINS, NOBODY, OUR_ADMIN } from "../answers";

export const SYSTEM_ROWS = [
  { route: "listWorkers", gives: ADMINS },
  { route: "listFailedJobs", gives: ADMINS },
  { path: "/settings/system", gives: ADMIN_PAGE },
  { route: "retryJob", action: "retryJobAction", gives: OUR_ADMIN, on: (world) => world.failedDelivery() },
  // It is off without A2A_METRICS_TOKEN, and no sign-in stands in for that.
  { path: "/api/metrics", gives: NOBODY },
];
