export const WHAT_ABANDONING_DOES =
  "This closes the task in Taskbay only. The agent is not told and may go on working, and nobody can write to it in this conversation again.";
