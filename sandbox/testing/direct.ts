import { readFileSync } from 'node:fs';
import { directSandbox } from '../direct.ts';

export const readAsset = (name) => readFileSync(new URL(`../../dist/${name}`, import.meta.url));

/** The built engine, in this process. */
export const nodeSandbox = () => directSandbox(readAsset);
