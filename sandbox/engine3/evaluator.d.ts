// The files in bench/evaluate/ that import these give them their types.
export declare const SCORING: never;
export declare const everyRun: never;
export declare const mergeFiles: never;
export declare const outcomeOf: never;
export declare const patchLimits: never;
export declare const runTask: never;
export declare const runTrace: never;
export declare const runTrial: never;
export declare const scoreTrial: never;
export declare const seedName: never;
export declare const solveAll: never;
export declare const testedPart: never;
export declare const traceOf: never;
export declare const viewOf: never;
