/**
 * Names a symbol by the way to it through the outline, so it is the same symbol after any edit.
 * `skip` counts the earlier siblings of the same name, as among the dumps of a log.
 */
export type SymbolPath = { name: string; skip: number }[];
