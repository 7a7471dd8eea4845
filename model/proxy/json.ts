// Other people's JSON. The proxy passes on what it does not read, in its order, so it takes such JSON apart with no schema.
export type Json = Record<string, unknown>;

export const isJson = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** An empty object for anything else, so that a path can be followed. */
export const objectIn = (value: unknown): Json => (isJson(value) ? value : {});

/** The objects of a list, or a lone one. */
export const objectsIn = (value: unknown): Json[] => (Array.isArray(value) ? value : [value]).filter(isJson);

export const stringIn = (value: unknown): string => (typeof value === 'string' ? value : '');
