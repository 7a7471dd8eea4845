import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { unstable_readConfig } from 'wrangler';
import { packagePath } from '../../../cli/files/package.ts';
import { BINDINGS, COMPATIBILITY_DATE } from '../../../cli/local/runtime.ts';
import { expectStrangersRefused, FOREIGN_PAGES } from '../../../tests/api/strangers.ts';
import { scratchCli } from '../../../tests/kits/cli.ts';
import { ADMIN_TOKEN, BODIES, hostAt, plant, startHost } from '../../../tests/kits/host.ts';
import { startVerifier, verifierAt } from '../../../tests/kits/verifier/verifier.ts';
import { checkout } from './testing/wrangler.ts';

const project = checkout();
const petri = scratchCli();
const read = (path) => readFileSync(packagePath(path), 'utf8');
// Not the scratch copy: wrangler resolves an inherited `watch_dir` twice, unless the file is in the current folder.
const configOf = (env) => unstable_readConfig({ config: packagePath('wrangler.toml'), env });

test('wrangler.toml and the local runtime give the worker the same bindings', () => {
  const config = configOf();
  const table = (rows, row) => Object.fromEntries(rows.map(row));
  const sqlite = config.migrations.flatMap((migration) => migration.new_sqlite_classes);
  expect([config.compatibility_date, config.compatibility_flags]).toEqual([COMPATIBILITY_DATE, []]);
  expect(BINDINGS).toEqual({
    d1Databases: table(config.d1_databases, ({ binding, database_id }) => [binding, database_id ?? binding]),
    r2Buckets: table(config.r2_buckets, ({ binding, bucket_name }) => [binding, bucket_name]),
    durableObjects: table(config.durable_objects.bindings, ({ name, class_name }) => [
      name,
      { className: class_name, useSQLite: sqlite.includes(class_name) },
    ]),
    queueProducers: table(config.queues.producers, ({ binding, queue }) => [binding, queue]),
    queueConsumers: table(config.queues.consumers, (consumer) => [
      consumer.queue,
      {
        maxBatchSize: consumer.max_batch_size,
        maxBatchTimeout: consumer.max_batch_timeout,
        maxRetries: consumer.max_retries,
      },
    ]),
    workerLoaders: table(config.worker_loaders, ({ binding }) => [binding, {}]),
  });
});

test("the verifier's environment differs from the host only in its names and in reaching its own zone", () => {
  const [host, verifier] = [configOf(), configOf('verifier')];
  const renamed = JSON.stringify(host)
    .replaceAll('"petri"', '"petri-verifier"')
    .replaceAll(/petri-(objects|checks|jobs)/g, 'petri-verifier-$1');
  expect(JSON.parse(JSON.stringify(verifier))).toEqual({
    ...JSON.parse(renamed),
    topLevelName: 'petri',
    targetEnvironment: 'verifier',
    compatibility_flags: ['global_fetch_strictly_public'],
  });
});

test.each([
  ['', 'petri-checks'],
  ['verifier', 'petri-verifier-checks'],
])('`wrangler deploy --dry-run --env=%j` bundles the engine, the bindings and the secrets', async (env, queue) => {
  writeFileSync(join(project.dir, '.prod.vars'), 'PETRI_ADMIN_TOKEN=hush-hush\n');
  const { code, output } = await project.run(
    'deploy',
    '--dry-run',
    `--env=${env}`,
    '--secrets-file',
    '.prod.vars',
    '--outdir',
    `out${env}`,
  );
  expect(code, output).toBe(0);
  for (const binding of Object.keys({
    ...BINDINGS.d1Databases,
    ...BINDINGS.r2Buckets,
    ...BINDINGS.durableObjects,
    ...BINDINGS.queueProducers,
    ...BINDINGS.workerLoaders,
  }))
    expect(output).toContain(`env.${binding}`);
  expect(output).toContain(`env.CHECKS (${queue})`);
  expect(output).not.toMatch(/WARNING|hush-hush/);
  expect(readdirSync(join(project.dir, `out${env}`)).join(' ')).toContain('quickjs.wasm');
});

test('a verifier under `wrangler dev` and a second worker get a version accepted', async () => {
  const state = join(project.dir, 'state');
  const [host, earlier] = await Promise.all([startHost(), startHost({}, { folder: state })]);
  onTestFinished(() => host.stop());
  const ownKey = (await earlier.client.host()).key;
  await earlier.stop();

  await petri.ok(['id', 'create']);
  const { key, secret } = await petri.json(['id', 'show', '--secret']);
  const settings = { PETRI_VERIFIER_KEY: secret, PETRI_UPSTREAM: host.url, PETRI_ADMIN_TOKEN: ADMIN_TOKEN };
  const filled = read('.dev.vars.example').replace(/^(\w+)=$/gm, (_, name) => `${name}=${settings[name] ?? ''}`);
  writeFileSync(join(project.dir, '.dev.vars'), filled.replaceAll('\n', '\r\n'));
  const [dev, second] = await Promise.all([project.dev('--persist-to', state), startVerifier('second', host.url)]);
  onTestFinished(() => second.stop());
  // The key is kept in D1, so wrangler has opened the database that the CLI's runtime made.
  expect((await hostAt(dev.url).client.host()).key).toBe(ownKey);

  const { tree, propose } = await plant(host);
  const { id } = await propose(BODIES.win);
  expect(await second.run({ tree, id })).toMatchObject({ verified: [{ id, status: 'pending', signed: true }] });
  await verifierAt(dev.url).tick();
  const accepted = { status: 'accepted', code: 'WIN' };
  expect(await host.client.version(tree, id)).toMatchObject({ ...accepted, verifications: [{}, { key }] });
  expect(await verifierAt(dev.url).run({ id })).toMatchObject({ key, verified: [{ ...accepted, signed: false }] });
  expect(await (await fetch(`${dev.url}/openapi.json`)).json()).toHaveProperty('components.schemas.VerifierRun');
  const paths = ['/', '/v1/trees', '/cdn-cgi/local/scheduled', '/cdn-cgi/local/explorer/api/d1/database'];
  const reads = paths.map((path) => ['GET', path]);
  await expectStrangersRefused(dev, reads, [...FOREIGN_PAGES, { host: 'page.example' }]);
  expect((await dev.stop()).output).not.toMatch(new RegExp(`${secret}|${ADMIN_TOKEN}`));
});

test('the operator guide names every server setting', () => {
  const sources = readdirSync(packagePath('worker'), { recursive: true })
    .filter((path) => /(?<!\.test)\.ts$/.test(path) && !/testing|deno/.test(path))
    .map((path) => read(`worker/${path}`))
    .join('\n');
  const settings = [...sources.matchAll(/(PETRI_\w+): setting\(/g)].map(([, name]) => name);
  expect(settings).toContain('PETRI_OWNERS');
  for (const name of settings) expect(read('docs/operator.md')).toContain(`\`${name}\``);
});
