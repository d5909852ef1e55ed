export const WHAT_GOES = "its title, messages, results, files and events";

export const WHAT_STAYS =
  "Requests for approval with their arguments and decisions, notes and audit facts stay, as do backups and the agent's own copy.";
