// Usage: npm run -s hedera:local [-- --port N --ecdsa]
// Starts a stand-in for a Hedera node and its mirror. stdout gets the settings and nothing else.
import { parseArgs } from 'node:util';
import { messageOf } from '../schema/errors.ts';
import { startLocalHedera } from './hedera-local/server.ts';

try {
  const { values } = parseArgs({ options: { port: { type: 'string', default: '0' }, ecdsa: { type: 'boolean' } } });
  const { settings } = await startLocalHedera(Number(values.port), values.ecdsa ? 'ECDSA' : 'ED25519');
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}`);
  console.log(lines.join('\n'));
  console.error('This stand-in forgets everything when it stops, and proves nothing to anyone else. Ctrl-C stops it.');
} catch (error) {
  console.error(`hedera:local: ${messageOf(error)}\nIts options are --port N and --ecdsa.`);
  process.exitCode = 1;
}
