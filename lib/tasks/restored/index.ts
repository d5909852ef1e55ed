export { awaitsReleaseSince, holdOpenTasks, requireReleased } from "./hold";
export {
  countRestoredTasks,
  listRestoredTasks,
  needsRelease,
  releasedSchema,
  releaseInputSchema,
  releaseTasks,
  restoredTaskSchema,
} from "./release";
