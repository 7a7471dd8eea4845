// The first requests. They carry no token, since the URL may not be Petri's at all.
import { z } from 'zod';
import { fail, ok, warn } from '../../schema/doctor.ts';
import { isErrorCode, messageOf } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import { HostView } from '../../schema/views.ts';
import type { CodedFinding } from './engines.ts';

const ANSWER_SECONDS = 20;

/** What Cloudflare allows a worker for its start. */
const START_UP_MS = 1000;

const Problem = z.object({ code: z.string().refine(isErrorCode), detail: z.string() });

interface Timed {
  response: Response;
  body: unknown;
  ms: number;
}

async function askForHost(url: string): Promise<Timed> {
  const started = performance.now();
  const signal = AbortSignal.timeout(ANSWER_SECONDS * 1000);
  const response = await fetch(`${url}/v1/host`, { redirect: 'manual', signal });
  const body: unknown = await response.json().catch(() => undefined);
  return { response, body, ms: Math.round(performance.now() - started) };
}

const unreached = (detail: string, remedy: string): CodedFinding => ({
  ...fail('server', detail, remedy),
  code: 'network',
});

function notPetri(url: string, { status, headers }: Response): CodedFinding {
  const location = headers.get('location');
  if (location)
    return unreached(
      `${url} redirects to ${oneLine(location.replace(/\?.*/, ''), 200)}.`,
      "Give the server's own URL, with no redirect or login page in front of it.",
    );
  if (status >= 500)
    return unreached(
      `${url} is down, or is not Petri: it answered ${status}, and not as Petri does.`,
      'Check the URL. If it is right, see whether the server started.',
    );
  const { origin } = new URL(url);
  return unreached(
    `${url} is not a Petri server: it answered ${status}, and not as Petri does.`,
    url === origin ? 'Check the URL.' : `Try --url ${origin}`,
  );
}

function judge(url: string, { response, body }: Timed): CodedFinding {
  const problem = Problem.safeParse(body).data;
  const isClosed = problem?.code === 'unauthorized' || problem?.code === 'forbidden';
  if (HostView.safeParse(body).success || isClosed) return ok('server', 'Petri answers.');
  if (!problem || problem.code === 'not-found') return notPetri(url, response);
  const detail = `Petri answers, but serves nothing: ${oneLine(problem.detail, 1000)}`;
  if (problem.code === 'environment') return fail('server', detail, 'Mend that, and start the server again.');
  if (problem.code === 'rate-limited') return fail('server', detail, 'Wait, or raise the limit.');
  return fail('server', detail, 'Check its database, and the DB binding in wrangler.toml. The logs give the cause.');
}

/** A worker's clock stands still while it starts, so only a caller can time that. */
function startUp(first: Timed, next: Timed): CodedFinding {
  const detail = `The first answer took ${first.ms} ms and the next ${next.ms} ms. A cold start is in the difference.`;
  if (first.ms - next.ms < START_UP_MS) return ok('start-up', detail);
  return warn('start-up', detail, 'Cloudflare allows a start 1 s. `npx wrangler deploy` prints the exact time.');
}

export async function reach(url: string): Promise<CodedFinding[]> {
  try {
    const first = await askForHost(url);
    const server = judge(url, first);
    return server.status === 'ok' ? [server, startUp(first, await askForHost(url))] : [server];
  } catch (error) {
    const cause = messageOf(error instanceof Error ? (error.cause ?? error) : error);
    return [
      unreached(`Nothing answers at ${url}${cause && `: ${cause}`}.`, 'Check the URL, and that the server is up.'),
    ];
  }
}
