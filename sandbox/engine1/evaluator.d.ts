// bench/evaluate/scoring1.ts gives these their types.
type Frozen = <Result>(...args: unknown[]) => Result;

export declare const screen: Frozen;
export declare const evaluateTask: Frozen;
export declare const faultSoFar: Frozen;
export declare const conclude: Frozen;
