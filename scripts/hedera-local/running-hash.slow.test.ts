import { expect, test } from 'vitest';
import { corpusText, describeCorpus } from '../../tests/kits/corpus.ts';
import { NO_HASH, nextHash } from './running-hash.ts';

describeCorpus("the stand-in's running hash", () => {
  test('is that of a real testnet topic after each message', () => {
    const { messages } = JSON.parse(corpusText('hedera/testnet-topic-messages.json'));
    expect(messages).toHaveLength(3);
    let hash = NO_HASH;
    for (const message of messages) {
      hash = nextHash(hash, {
        topic: message.topic_id,
        payer: message.payer_account_id,
        time: message.consensus_timestamp,
        sequence: message.sequence_number,
        bytes: Buffer.from(message.message, 'base64'),
      });
      expect(Buffer.from(hash).toString('base64')).toBe(message.running_hash);
    }
  });
});
