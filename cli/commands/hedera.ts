import { type Command, InvalidArgumentError } from 'commander';
import { PushAnswer, TopicAnswer } from '../../schema/hedera.ts';
import { Network, TopicId } from '../../schema/messages.ts';
import { failureOf } from '../../verifier/hedera/verdict.ts';
import { anchorReport, type NamedTopic, reportText } from '../anchor.ts';
import { note, waitingFor } from '../print/output.ts';
import { anchorText } from '../print/version.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

function topicId(text: string): string {
  if (TopicId.safeParse(text.trim()).success) return text.trim();
  throw new InvalidArgumentError('It must be a topic id such as 0.0.1234.');
}

function namedTopic(text: string): NamedTopic {
  const network = Network.options.find((name) => text.startsWith(`${name}:`));
  return { network, topic: topicId(network ? text.slice(network.length + 1) : text) };
}

const adminPath = async (session: Session, what: string): Promise<string> =>
  `/v1/admin/trees/${encodeURIComponent(await session.treeName())}/${what}`;

async function create(session: Session, { replace }: { replace?: string }): Promise<void> {
  const call = session.admin().connection.json(TopicAnswer, await adminPath(session, 'topic'), { replace });
  const answer = await waitingFor('Hedera', call);
  const { tree, network, topic, created, url } = answer;
  session.print(answer, () => `${tree} ${created ? 'now' : 'already'} has ${network} topic ${topic}.\n${url ?? ''}`);
  if (created) note('A running server anchors it within five minutes. `petri hedera push` does so now.');
}

async function push(session: Session): Promise<void> {
  const call = session.admin().connection.json(PushAnswer, await adminPath(session, 'checkpoints'), {});
  const answer = await waitingFor('Hedera', call);
  const { tree, sent, anchor } = answer;
  session.print(
    answer,
    () => `${tree} ${sent ? 'is now' : 'was already'} anchored to entry ${anchor.seq}: ${anchorText(anchor)}`,
  );
}

async function check(session: Session, { topic }: { topic?: NamedTopic }): Promise<void> {
  const report = await anchorReport(session, await session.audit(await session.treeName()), topic);
  session.print(report, () => reportText(report));
  const failure = failureOf(report);
  if (failure) throw failure;
}

export function hederaCommands(program: Command): void {
  program
    .command('topic')
    .description("make the tree's Hedera topic")
    .command('create')
    .description('make a topic with no admin key and no submit key, and bind it in the ledger')
    .option('--replace <id>', 'bind a new topic in place of this one, as after a reset of testnet', topicId)
    .action(withSession(create));
  const hedera = program.command('hedera').description('anchor the ledger to its Hedera topic, or check it there');
  hedera.command('push').description("send the ledger's head to its topic now").action(withSession(push));
  hedera
    .command('check')
    .description("read the topic from a mirror node, and compare the host's checkpoints with the log")
    .option('--topic <id>', 'the topic that the tree must have, such as 0.0.1234 or mainnet:0.0.1234', namedTopic)
    .addHelpText(
      'after',
      '\nExit codes: 0 anchored, 2 no topic, an empty one or an erased one, 3 tampering, 5 no mirror is set for the\nnetwork, 6 the mirror is behind or cannot be reached.',
    )
    .addHelpText('after', examples('petri hedera check --url https://petri.example.com --topic mainnet:0.0.1234'))
    .action(withSession(check));
}
