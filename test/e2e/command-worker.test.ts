import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { homedir, tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { NeverlostClient } from '../../sdk/client';
import { typescriptProgram } from '../support/program';
import { sharedStack } from '../support/shared';
import { newTenant } from '../support/tenant';
import { until } from '../support/until';

let client: NeverlostClient;
let count = 0;

beforeAll(async () => {
  const { apiUrl, gatewayAddress } = sharedStack();
  const { key } = await newTenant();
  client = new NeverlostClient({ url: apiUrl, apiKey: key });
  const env = { NEVERLOST_GATEWAY: gatewayAddress, NEVERLOST_API_KEY: key, ON_THE_WORKER: 'kept' };
  await typescriptProgram('examples/typescript/command-worker.ts', [], env).prints('polling queue');
});

function give(payload: object) {
  const job = { delay: '0s', handler: 'command', heartbeatTimeout: '6s', retry: { maxAttempts: 1 } };
  return client.jobs.put(`command-${(count += 1)}`, { ...job, payload });
}

function ended({ id }: { id: string }) {
  return until(`${id} has ended`, () => client.runs.get(id).then((run) => run.endedAt && run));
}

it.each([
  ['a line for the shell, in the home folder', { command: 'echo a | tr a b && pwd' }, `b\n${homedir()}\n`],
  ['standard input', { command: 'cat', stdin: 'one\ntwo\n' }, 'one\ntwo\n'],
  ['the shell that is named', { command: 'echo $0', shell: '/bin/bash' }, '/bin/bash\n'],
  ['its own user', { command: 'id -un', user: userInfo().username }, `${userInfo().username}\n`],
  ['a list of words, with no shell', { command: ['echo', '$HOME; ls'], image: 'busybox' }, '$HOME; ls\n'],
  [
    'variables, but not the key',
    { command: 'echo $GIVEN $ON_THE_WORKER ${NEVERLOST_API_KEY:-none}', env: { GIVEN: 'given' } },
    'given kept none\n',
  ],
  ['the end of long output', { command: 'yes | head -c 1000000' }, 'y\n'.repeat(2000)],
])('runs a command with %s', async (_what, payload, output) => {
  expect(await ended(await give(payload))).toMatchObject({ state: 'SUCCEEDED', result: { output } });
});

it.each([
  [{ command: 'echo broken >&2; exit 3' }, 'Exit code 3: broken'],
  [{ command: ['no-such-program'] }, 'no-such-program ENOENT'],
  [{ command: [] }, 'payload.command must be'],
  [{ command: 'true', user: 'no-such-user' }, 'no-such-user'],
])('fails %j and says why', async (payload, message) => {
  expect(await ended(await give(payload))).toMatchObject({
    state: 'FAILED',
    attempts: [{ error: { message: expect.stringContaining(message) } }],
  });
});

it('ends the whole pipeline of a cancelled run', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'neverlost-command-'));
  const file = join(folder, 'state');
  const inner = 'trap "echo stopped > $FILE; exit" TERM; echo started > $FILE; sleep 600 & wait';
  const job = await give({ command: `sh -c '${inner}' | cat`, env: { FILE: file } });
  await until('the command has started', () => existsSync(file));
  await client.runs.cancel(job.id);
  expect((await ended(job)).state).toBe('CANCELED');
  await until('the inner shell is told', () => readFileSync(file, 'utf8') === 'stopped\n');
  rmSync(folder, { recursive: true });
});
