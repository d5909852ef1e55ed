export { actOnTask, actOnTasks } from "./bulk";
export { getOverview } from "./overview";
export { countItems, countViews, getItem, listInbox } from "./queries";
export { deleteView, listViews, saveView } from "./saved-views";
export * from "./schemas";
export { snooze, unsnooze } from "./snooze";
