export const WHAT_GOES = "its title, messages, results, files and event log";

export const WHAT_STAYS =
  "Requests for approval with their arguments and decisions, notes and audit events stay, as do backups and the agent's own copy.";
