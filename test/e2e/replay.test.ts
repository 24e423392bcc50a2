import { Worker } from '@temporalio/worker';
import { WORKFLOW_BUNDLE_PATH } from '../../workers/platform-worker';
import * as workflows from '../../workflows';
import { readHistories } from '../histories/history-file';
import { installQuietRuntime } from '../support/tenant-worker';

const files = readHistories();

test('every workflow type has a history, which `npm run histories` makes', () => {
  const types = files.map(
    ({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType.name,
  );
  expect([...new Set(types)].sort()).toEqual(Object.keys(workflows).sort());
});

test("today's workflows replay every history, so a release strands none that is open", async () => {
  installQuietRuntime();
  const outcomes: string[] = [];
  const options = { workflowBundle: { codePath: WORKFLOW_BUNDLE_PATH } };
  for await (const { error } of Worker.runReplayHistories(options, files)) {
    outcomes.push(`${files[outcomes.length]!.name}: ${error?.message ?? 'replayed'}`);
  }
  expect(outcomes).toEqual(files.map(({ name }) => `${name}: replayed`));
});

test('no history names a host or a folder', () => {
  const decoded = (key: string, value: unknown) =>
    key === 'data' && typeof value === 'string' ? Buffer.from(value, 'base64').toString() : value;
  const telling = files.filter(({ history }) =>
    /\d@|\/[\w-]+\/[\w-]+\.[jt]s\b/.test(JSON.stringify(history, decoded)),
  );
  expect(telling.map(({ name }) => name)).toEqual([]);
});
