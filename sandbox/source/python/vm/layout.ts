// A machine's memory, from the bottom: CPython's static data, the entry slots, the card table, the stack, the heap.

export const PAGE_BYTES = 65536;

/** Pyodide's static data ends below here. */
export const SLOTS = 62 * PAGE_BYTES;

/** Each holds the address of a Python function that the host calls. */
export const SLOT = { start: SLOTS, serve: SLOTS + 4 } as const;

/**
 * Memory is divided into cards, and every store marks its card in this table, so that a reset copies only what a run
 * has changed. A store that adds less than `CARD_REACH` to its address marks the card of the address alone.
 */
export const CARD_TABLE = SLOTS + 4096;
export const CARD_SHIFT = 10;
export const CARD_REACH = 128;

/** 832 KiB. Native frames are charged to this stack too, and it has to run out before the host's 1 MB does. */
export const STACK_LOW = SLOTS + PAGE_BYTES;
export const STACK_TOP = STACK_LOW + 13 * PAGE_BYTES;

/** The card table has room for this many. */
export const MAX_PAGES = 768;

/** Why the wasm trapped, where the counters do not show it. */
export const TRAP = { memory: 1, exit: 2 } as const;
