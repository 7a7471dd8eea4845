// The order of the checks, and what each of them needs.
import { z } from 'zod';
import { PetriClient } from '../../client/client.ts';
import { CallResult } from '../../client/doctor.ts';
import { Diagnosis, fail, ok, skipped } from '../../schema/doctor.ts';
import { type ErrorCode, messageOf, PetriError } from '../../schema/errors.ts';
import { type CodedFinding, EngineChecks, type MakeCalls, unpinnedEngines } from './engines.ts';
import { PINS } from './pins.ts';
import { reach } from './reach.ts';
import { checkHost, checkTransport, checkTrees } from './reader.ts';

export interface Tokens {
  admin: string | undefined;
  read: string | undefined;
}

type Findings = AsyncGenerator<CodedFinding>;

const ANSWER_MS = 120_000;

function clientOf(url: string, token: string | undefined): PetriClient {
  const send = (path: string, call: RequestInit): Promise<Response> =>
    fetch(url + path, { ...call, redirect: 'manual', signal: AbortSignal.timeout(ANSWER_MS) });
  return new PetriClient({ url, token, send });
}

const hasCode = (error: unknown, code: ErrorCode): boolean => error instanceof PetriError && error.code === code;

const refused = (check: string, setting: string): CodedFinding => ({
  ...fail(check, `The server refuses this ${setting}.`, `Set ${setting} to the server's own.`),
  code: 'unauthorized',
});

async function checkAdminToken(url: string, token: string | undefined): Promise<CodedFinding> {
  const check = 'admin-token';
  if (!token) return skipped(check, 'None was given.', "Set PETRI_ADMIN_TOKEN to the server's own.");
  try {
    await clientOf(url, token).connection.text('/v1/admin/ping');
    return ok(check, 'The server takes it.');
  } catch (error) {
    if (!hasCode(error, 'not-found')) throw error;
    return skipped(check, 'The server has none.', 'Set PETRI_ADMIN_TOKEN on the server too.');
  }
}

async function* asAdmin({ connection }: PetriClient, engines: readonly number[]): Findings {
  const diagnosis = await connection.json(Diagnosis, '/v1/admin/doctor', {});
  yield* diagnosis.findings;

  // A sandbox may take its whole request down.
  const makeThere: MakeCalls = (request) =>
    connection
      .json(z.array(CallResult), '/v1/admin/doctor/sandbox', request)
      .catch((error: unknown) => [{ error: messageOf(error) }]);
  const checks = new EngineChecks(makeThere, engines);
  for (const pin of PINS) yield await checks.probe(pin);
  yield* unpinnedEngines(engines);
  if (diagnosis.hasLoader) yield checks.compiledModule();
  yield await checks.manyCalls();
  yield await checks.fourAtOnce();
}

async function* afterReach(url: string, tokens: Tokens): Findings {
  const adminToken = await checkAdminToken(url, tokens.admin).catch((error: unknown) => {
    if (!hasCode(error, 'unauthorized')) throw error;
    return refused('admin-token', 'PETRI_ADMIN_TOKEN');
  });
  yield adminToken;
  const admin = adminToken.status === 'ok' ? clientOf(url, tokens.admin) : undefined;
  const reader = admin ?? clientOf(url, tokens.read);
  const host = await reader.host().catch((error: unknown) => {
    if (!hasCode(error, 'unauthorized')) throw error;
  });
  if (host) {
    yield* checkHost(host);
    yield* await checkTrees(reader, host).catch((error: unknown) => [
      fail('trees', `They cannot be listed: ${messageOf(error)}`, 'Check the database. The logs give the cause.'),
    ]);
  } else if (tokens.read) yield refused('trees', 'PETRI_READ_TOKEN');
  else yield skipped('trees', 'The server is private.', 'Set PETRI_READ_TOKEN or PETRI_ADMIN_TOKEN.');

  if (admin && host) return yield* asAdmin(admin, host.engines);
  const remedy = 'It needs the admin token.';
  yield skipped(
    'deployment',
    'Not checked: the settings, the bindings, the database, the ledger, the queue and the cron.',
    remedy,
  );
  yield skipped('engines', "Not run: the typechecker, the engines and the platform's limits on them.", remedy);
}

/** Gives each finding as it is made. */
export async function* examine(url: string, tokens: Tokens): Findings {
  const reached = await reach(url);
  yield* reached;
  if (reached.some(({ status }) => status === 'fail')) return;
  yield checkTransport(url);
  try {
    yield* afterReach(url, tokens);
  } catch (error) {
    if (!(error instanceof PetriError)) throw error;
    if (error.code === 'forbidden') return yield fail('readers', error.message, 'Choose one, and run this again.');
    yield { ...fail('server', `The checks stopped: ${error.message}`, 'The logs give the cause.'), code: error.code };
  }
}
