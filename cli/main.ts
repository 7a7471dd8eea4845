import { PetriError } from '../schema/errors.ts';
import { errnoOf } from './files/writable.ts';
import { Invocation } from './program.ts';

const invocation = new Invocation();

// Exiting at once is safe: nothing is signed before its work is done, and a half-sent write is all or nothing.
process.on('SIGINT', () => process.exit(invocation.fail(new PetriError('interrupted', 'Interrupted.'))));
process.stdout.on('error', (error) => process.exit(errnoOf(error) === 'EPIPE' ? 0 : invocation.fail(error)));

process.exitCode = await invocation.run(process.argv.slice(2));
