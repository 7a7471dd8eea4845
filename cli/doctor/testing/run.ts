import { scratchCli } from '../../../tests/kits/cli.ts';
import { ADMIN_TOKEN } from '../../../tests/kits/host.ts';

/** Gives a function that runs `petri doctor --json`. `notOk` has the status of each check that is not ok. */
export function doctorRunner() {
  const cli = scratchCli();
  return async (url, env = { PETRI_ADMIN_TOKEN: ADMIN_TOKEN }, flags = ['--json']) => {
    const { code, stdout, stderr } = await cli.run(['doctor', '--url', url, ...flags], { env });
    const findings = flags.includes('--json') ? (JSON.parse(stdout).findings ?? []) : [];
    const notOk = findings.filter(({ status }) => status !== 'ok');
    return {
      code,
      output: stdout + stderr,
      checks: Object.fromEntries(findings.map((finding) => [finding.check, finding])),
      notOk: Object.fromEntries(notOk.map(({ check, status }) => [check, status])),
    };
  };
}
