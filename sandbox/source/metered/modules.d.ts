// The build makes these modules: each is a library with counters added to every call and loop.

declare module 'metered:typescript' {
  const factory: import('./work.ts').Metered<import('../check/compiler.ts').Compiler>;
  export default factory;
}

declare module 'metered:sucrase' {
  const factory: import('./work.ts').Metered<Pick<typeof import('sucrase'), 'transform'>>;
  export default factory;
}

declare module 'metered:acorn' {
  type Parser = Pick<typeof import('acorn'), 'parse'> & Pick<typeof import('acorn-walk'), 'simple'>;
  const factory: import('./work.ts').Metered<Parser>;
  export default factory;
}
