import type { FC } from 'hono/jsx';
import type { TreeView } from '../../../../schema/views.ts';
import { petri, type Site } from '../site.ts';
import { Step } from './command.tsx';

/** The commands that read and check a whole tree. */
export const AuditSteps: FC<{ site: Site; tree: TreeView }> = ({ site, tree: { tree, anchor, sealed, kind } }) => (
  <>
    <Step name="Read the digest" line={petri(site, tree, 'digest')}>
      What won, what failed and what nobody has tried.
    </Step>
    <Step name="Audit the ledger" line={petri(site, tree, 'fsck')}>
      Checks the hash chain, and every signature, object and number.
    </Step>
    {sealed?.revealed && (
      <Step name="Run the looks again" line={petri(site, tree, 'fsck', '--rerun')}>
        The sealed key is revealed, so this re-runs every look as well as every check.
        {kind === 'command' && " That runs this tree's programs on your machine, so it asks for --run-commands."}
      </Step>
    )}
    {anchor && (
      <Step name="Compare with Hedera" line={petri(site, tree, 'hedera', 'check')}>
        Holds the log against the checkpoints on topic {anchor.topic}.
        {anchor.network === 'local' && ' For this local network, set HEDERA_NETWORK and HEDERA_MIRROR_URL first.'}
      </Step>
    )}
  </>
);
