/** The stated limits of A2UI. docs/reference/limits.md lists them for users. */
export const A2UI_LIMITS = {
  /** All that is replayed for one task. */
  taskBytes: 4 * 1024 * 1024,
  taskMessages: 20_000,
  /** How far back in a context the start of a surface is looked for. */
  earlierTasks: 20,
  surfacesShown: 10,
  surfaceBytes: 1024 * 1024,
  /** Components on the screen, each copy of a template counted. */
  nodes: 2000,
  /** Of components, of expressions, and of a path's segments. */
  depth: 32,
  /** Of an ID or a path. */
  nameLength: 500,
  /** One drawing: a step for each value worked out, and one for each character read or written. */
  steps: 500_000,
  typedLength: 10_000,
  actionsPerMessage: 20,
  actionBytes: 256 * 1024,
} as const;

/** Something that Taskbay will not draw or apply. Its message goes on the placeholder. */
export class SurfaceError extends Error {}

/** Ends a whole drawing, because the part of a form that fits would pass for all of it. */
export class SurfaceTooLarge extends Error {}
