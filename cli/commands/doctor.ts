import type { Command } from 'commander';
import { Finding } from '../../schema/doctor.ts';
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import type { CodedFinding } from '../doctor/engines.ts';
import { examine } from '../doctor/examine.ts';
import { indent, paint, printText, type Style } from '../print/output.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

const STYLES: Record<Finding['status'], Style> = { ok: 'green', warn: 'yellow', fail: 'red', skipped: 'dim' };

const STATUS_WIDTH = 9;
const CHECK_WIDTH = 27;

/** A server wrote some of these, so each part is kept to one line. */
function findingText({ check, status, detail, remedy }: Finding): string {
  const head = paint(STYLES[status], status.padEnd(STATUS_WIDTH)) + oneLine(check, 40).padEnd(CHECK_WIDTH);
  const advice = remedy ? `\n${indent(oneLine(remedy, 1000), STATUS_WIDTH + CHECK_WIDTH)}` : '';
  return head + oneLine(detail, 1000) + advice;
}

function tokenIn(setting: string): string | undefined {
  const token = process.env[setting]?.trim() || undefined;
  // The error that `fetch` gives for such a header would quote it.
  if (token && /[^ -~]/.test(token)) throw new PetriError('bad-input', `${setting} must be one line of ASCII.`);
  return token;
}

async function doctor(session: Session): Promise<void> {
  const { url } = session;
  if (!url) throw new PetriError('bad-input', 'Name the server to check with --url. `petri serve` prints a local one.');
  const tokens = { admin: tokenIn('PETRI_ADMIN_TOKEN'), read: tokenIn('PETRI_READ_TOKEN') };
  const findings: CodedFinding[] = [];
  for await (const finding of examine(url, tokens)) {
    findings.push(finding);
    if (!session.json) printText(findingText(finding));
  }

  const having = (status: string): CodedFinding[] => findings.filter((finding) => finding.status === status);
  const counts = Finding.shape.status.options.map((status) => [status, having(status).length] as const);
  const failures = having('fail');
  session.print(
    { url, ok: failures.length === 0, counts: Object.fromEntries(counts), findings },
    () => `\n${counts.map(([status, count]) => `${count} ${status}`).join(', ')}`,
  );
  if (failures.length === 0) return;
  const code = failures.find((failure) => failure.code)?.code ?? 'environment';
  throw new PetriError(code, `${url} failed: ${[...new Set(failures.map(({ check }) => check))].join(', ')}.`);
}

export function doctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check that the server at --url works, and say what to change; most checks need PETRI_ADMIN_TOKEN')
    .addHelpText('after', examples('PETRI_ADMIN_TOKEN=... petri doctor --url https://petri.example.com'))
    .addHelpText(
      'after',
      '\nExit codes: 0 no check failed, 3 an engine gave other results, 4 a wrong token, 5 another failure, 6 down or not Petri.',
    )
    .action(withSession(doctor));
}
