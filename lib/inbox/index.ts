export { actOnTask, actOnTasks } from "./bulk";
export { countItems, countViews } from "./counts";
export { getOverview } from "./overview";
export { getItem, getItems, listInbox } from "./queries";
export { deleteView, listViews, saveView } from "./saved-views";
export * from "./schemas";
export { snooze, unsnooze } from "./snooze";
