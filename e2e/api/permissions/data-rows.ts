export const DATA_ROWS = [];
