export const SYSTEM_ROWS = [];
