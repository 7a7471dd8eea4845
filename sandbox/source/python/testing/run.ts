import { nodeSandbox } from '../../../testing/direct.ts';
import { pythonJob } from './jobs.ts';

export const sandbox = nodeSandbox();

export const run = async (...args: Parameters<typeof pythonJob>) => (await sandbox.test([pythonJob(...args)]))[0][0];
