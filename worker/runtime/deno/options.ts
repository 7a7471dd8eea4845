import { parseArgs } from 'node:util';
import { z } from 'zod';
import { isLoopback } from '../../../schema/environment.ts';
import { messageOf, PetriError } from '../../../schema/errors.ts';
import { parseShape } from '../../../schema/parse.ts';
import { CHOOSE_READERS, type Config } from '../../platform/config.ts';

export const USAGE = 'Usage: deno task serve [--port N] [--host ADDRESS] [--state DIR] [--address-header NAME]';

const PORT_RULE = 'must be a port from 0 to 65535';

const Options = z.object({
  port: z.string().regex(/^\d+$/, PORT_RULE).transform(Number).pipe(z.number().max(65_535, PORT_RULE)).default(8787),
  host: z.union([z.ipv4(), z.ipv6()], 'must be an IP address, such as 127.0.0.1 or 0.0.0.0').default('127.0.0.1'),
  state: z.string().min(1, 'must name a folder').default('.petri-deno'),
  'address-header': z
    .string()
    .regex(/^[\w-]+$/, 'must be the name of a header')
    .optional(),
});

export type Options = z.infer<typeof Options>;

function flagsOf(args: string[]): object {
  const options = Object.fromEntries(Options.keyof().options.map((name) => [name, { type: 'string' } as const]));
  try {
    return parseArgs({ args, options }).values;
  } catch (error) {
    throw new PetriError('bad-input', `${messageOf(error)}\n${USAGE}`);
  }
}

export const parseOptions = (args: string[]): Options => parseShape(Options, flagsOf(args), 'An option');

/** As a URL or a permission writes it. */
export const hostAndPort = (host: string, port: number): string => `${host.includes(':') ? `[${host}]` : host}:${port}`;

/** Stops a server that others could reach from starting with no choice made. Any of them could claim to be local. */
export function requireChoice({ host, port, 'address-header': proxy }: Options, { readers }: Config): void {
  if (readers !== 'local' || (isLoopback(`http://${hostAndPort(host, port)}`) && !proxy)) return;
  const reach = proxy ? 'Behind a proxy' : `On ${host}`;
  throw new PetriError('environment', `${reach}, other machines can reach this server. ${CHOOSE_READERS}`);
}
