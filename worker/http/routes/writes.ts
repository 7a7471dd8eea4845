import { z } from 'zod';
import { type Envelope, isAuthentic, signingText } from '../../../schema/envelope.ts';
import { PetriError } from '../../../schema/errors.ts';
import { isSoundKey } from '../../../schema/keys.ts';
import { type PetriObject, pack, readVersionFiles } from '../../../schema/objects.ts';
import { EntryRequest, Prepared, PrepareRequest, ProposalRequest } from '../../../schema/requests.ts';
import { cleanText } from '../../../schema/text.ts';
import { Receipt } from '../../../schema/views.ts';
import { draftChild } from '../../../tree/rules/submission.ts';
import { requireOwner, requireWritable } from '../../ledger/admission.ts';
import { packNamed } from '../../ledger/named.ts';
import { ask, askNew } from '../../ledger/remote.ts';
import { type AppContext, callerOf } from '../request/context.ts';
import { type Route, route } from '../request/route.ts';

const weakKey = (key: string): string =>
  `${key} is not a sound Ed25519 public key. Make one with \`petri id create\` or openssl.`;

async function append(
  c: AppContext,
  tree: string,
  envelope: Envelope,
  objects: readonly PetriObject[] = [],
): Promise<Receipt> {
  const { platform } = c.env;
  const { body, pub } = envelope;
  requireWritable(platform.config);
  if (body.tree !== tree)
    throw new PetriError('refused', `This message is signed for tree ${body.tree}. Post it there.`);
  if (!(await isAuthentic(envelope))) {
    const wrong = `The signature is not ${pub}'s over this message. Sign "petri/v1/msg\\n" and the canonical body; for a proposal, that is the \`sign\` text from /proposals/prepare.`;
    throw new PetriError('bad-signature', isSoundKey(pub) ? wrong : weakKey(pub));
  }
  if (body.type === 'TreeCreated') requireOwner(platform.config, pub);
  const request = { envelope, objects: packNamed(body, objects), address: callerOf(c) };
  return (body.type === 'TreeCreated' ? askNew : ask)(platform, tree, 'append', request);
}

export const writeRoutes: Route[] = [
  route(
    {
      name: 'createTree',
      method: 'post',
      path: '/v1/trees',
      summary: 'Creates a tree. For a large bench, post the same envelope again with the bench and more of its tasks.',
      body: EntryRequest,
      status: 201,
      response: Receipt,
    },
    ({ c, body: { envelope, objects } }) => {
      if (envelope.body.type !== 'TreeCreated')
        throw new PetriError('bad-input', 'A tree starts with TreeCreated. Post other messages to its /entries.');
      return append(c, envelope.body.tree, envelope, objects);
    },
  ),
  route(
    {
      name: 'appendEntry',
      method: 'post',
      path: '/v1/trees/:tree/entries',
      summary: 'Appends a signed envelope. One that is posted twice gets its first receipt.',
      body: EntryRequest,
      status: 201,
      response: Receipt,
    },
    ({ c, tree, body }) => append(c, tree, body.envelope, body.objects),
  ),
  route(
    {
      name: 'prepareProposal',
      method: 'post',
      path: '/v1/trees/:tree/proposals/prepare',
      summary: 'Gives the text to sign for a proposal. It records nothing. `files` are the changed files, whole.',
      query: z.object({ format: z.enum(['json', 'text']).default('json').describe('`text` gives `sign` alone') }),
      body: PrepareRequest,
      response: Prepared,
      alsoText: true,
    },
    async ({ c, platform, tree, query, body: { files, ...idea } }) => {
      if (!isSoundKey(idea.author)) throw new PetriError('bad-input', weakKey(idea.author));
      const { parent, merges, settings } = await ask(platform, tree, 'screen', idea, callerOf(c));
      const body = {
        ...idea,
        parent,
        merges,
        files: files.map(({ path, contents }) => ({ path, contents: cleanText(contents) })),
      };
      const draft = draftChild(settings, body, await readVersionFiles(platform.objects.get, parent));
      draft.objects.forEach(pack);
      const sign = signingText(draft.body);
      return query.format === 'text' ? c.text(sign) : { id: draft.body.node, body, sign };
    },
  ),
  route(
    {
      name: 'submitProposal',
      method: 'post',
      path: '/v1/trees/:tree/proposals',
      summary: 'Records a signed proposal. The host then checks it.',
      body: ProposalRequest,
      status: 202,
      response: Receipt,
    },
    async ({ c, platform, tree, body: { sig, ...submission } }) => {
      requireWritable(platform.config);
      const settings = await ask(platform, tree, 'settingsFor', submission.parent);
      const draft = draftChild(settings, submission, await readVersionFiles(platform.objects.get, submission.parent));
      return append(c, tree, { body: draft.body, pub: submission.author, sig, ver: 1 }, draft.objects);
    },
  ),
];
