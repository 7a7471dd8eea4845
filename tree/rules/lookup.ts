/** The part of a lookup that a host has moved out of memory. */
export interface Stored<Value> {
  get(key: string): Value | undefined;
  keysStartingWith(prefix: string): string[];
}

/** A map that grows with the log, and from which nothing is ever removed. */
export class Lookup<Value> {
  /** What is set here hides what is stored. */
  readonly inMemory = new Map<string, Value>();
  stored: Stored<Value> | undefined;

  get(key: string): Value | undefined {
    return this.inMemory.get(key) ?? this.stored?.get(key);
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  set(key: string, value: Value): this {
    this.inMemory.set(key, value);
    return this;
  }

  startingWith(prefix: string): Value[] {
    const inMemory = [...this.inMemory.keys()].filter((key) => key.startsWith(prefix));
    const keys = new Set([...(this.stored?.keysStartingWith(prefix) ?? []), ...inMemory]);
    return [...keys].map((key) => this.get(key)).filter((value) => value !== undefined);
  }
}
