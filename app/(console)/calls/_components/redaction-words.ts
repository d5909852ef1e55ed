export const WHAT_GOES_OF_A_CALL = "its arguments, summary, context, location and result";

export const WHAT_STAYS_OF_A_CALL =
  "The tool's name, the session, a digest of the arguments, decisions with their reasons, notes and audit events stay, as do backups.";
