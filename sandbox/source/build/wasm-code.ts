import { leb, NO_RESULT, OP } from './wasm-bytes.ts';

export const get = (global: number): number[] => [OP.globalGet, ...leb(global)];
export const set = (global: number): number[] => [OP.globalSet, ...leb(global)];
export const getLocal = (local: number): number[] => [OP.localGet, ...leb(local)];
export const setLocal = (local: number): number[] => [OP.localSet, ...leb(local)];
export const teeLocal = (local: number): number[] => [OP.localTee, ...leb(local)];

/** A negative value may not be below -64. */
export const constant = (value: number): number[] => [OP.const, ...(value < 0 ? [value & 0x7f] : leb(value, true))];

/** The bytes of an operator that has a prefix. */
export const prefixed = (code: number): number[] => [code >> 8, code & 0xff];

export const take = (global: number, amount: number[]): number[] => [...get(global), ...amount, OP.sub, ...set(global)];
export const give = (global: number, amount: number[]): number[] => [...get(global), ...amount, OP.add, ...set(global)];
export const trapIf = (condition: number[]): number[] => [...condition, OP.if, NO_RESULT, OP.unreachable, OP.end];
export const trapIfNegative = (value: number[]): number[] => trapIf([...value, ...constant(0), OP.lessSigned]);
