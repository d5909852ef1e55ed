export { awaitsReleaseSince, requireReleaseOfOpenTasks, requireReleased } from "./await-release";
export {
  countRestoredTasks,
  listRestoredTasks,
  needsRelease,
  releasedSchema,
  releaseInputSchema,
  releaseTasks,
  restoredTaskSchema,
} from "./release";
