import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeDataFile } from '../../../cli/data-dir';
import { MAX_NAME_LENGTH, nameSchema } from '../../../domain/name';
import { createClient, SetupError } from '../../../sdk';
import { settingsOf } from '../../../sdk/worker/options';

const handlers = { work() {} };
let dataDir: string;

beforeEach(() => {
  dataDir = mkdtempSync(join(tmpdir(), 'neverlost-sdk-'));
  jest.replaceProperty(process, 'env', { NEVERLOST_DATA_DIR: dataDir });
});

afterEach(() => {
  jest.restoreAllMocks();
  rmSync(dataDir, { recursive: true });
});

function leaveLocalFiles(apiUrl = 'http://127.0.0.1:1001') {
  writeDataFile(dataDir, 'apiKey', 'local-key');
  writeDataFile(dataDir, 'apiUrl', apiUrl);
  writeDataFile(dataDir, 'gatewayAddress', '127.0.0.1:1002');
}

it('finds the local platform when the variables are unset or blank', () => {
  leaveLocalFiles();
  process.env.NEVERLOST_API_KEY = ' ';
  expect(settingsOf({ handlers })).toMatchObject({
    address: '127.0.0.1:1002',
    url: 'http://127.0.0.1:1001',
    apiKey: 'local-key',
    tls: false,
    queue: 'default',
    pollers: 50,
    concurrency: 5000,
  });
  expect(createClient().url).toBe('http://127.0.0.1:1001');
});

it('uses TLS for a local platform that has it', () => {
  leaveLocalFiles('https://127.0.0.1:1001');
  expect(settingsOf({ handlers }).tls).toEqual({});
});

it('prefers options to variables, and variables to the local platform', () => {
  leaveLocalFiles();
  Object.assign(process.env, {
    NEVERLOST_GATEWAY: 'named:1',
    NEVERLOST_API_KEY: 'named\n',
    NEVERLOST_QUEUE: 'q',
  });
  expect(settingsOf({ handlers })).toMatchObject({
    address: 'named:1',
    apiKey: 'named',
    queue: 'q',
    url: undefined,
  });
  const given = { gateway: 'given:2', apiKey: 'given\n' };
  expect(settingsOf({ handlers, ...given })).toMatchObject({ address: 'given:2', apiKey: 'given' });
});

it('keeps the local key from any other host or port', () => {
  leaveLocalFiles();
  expect(() => settingsOf({ handlers, gateway: 'elsewhere.test:7244' })).toThrow('set NEVERLOST_API_KEY');
  expect(() => createClient({ url: 'https://elsewhere.test' })).toThrow('set NEVERLOST_API_KEY');
  expect(() => settingsOf({ handlers, gateway: '127.0.0.1:1003' })).toThrow('set NEVERLOST_API_KEY');
  expect(() => createClient({ url: 'http://localhost:1003' })).toThrow('set NEVERLOST_API_KEY');
  expect(settingsOf({ handlers, url: 'https://elsewhere.test' }).url).toBe('http://127.0.0.1:1001');
  expect(settingsOf({ handlers, gateway: 'localhost:1002' }).apiKey).toBe('local-key');
});

it.each([
  [' Host:80 ', 'host:80', false],
  ['host', 'host:7244', false],
  ['http://host:1/', 'host:1', false],
  ['[::1]:1', '[::1]:1', false],
  ['HTTPS://host', 'host:443', true],
])('reads the gateway %j as %s', (gateway, address, isTls) => {
  expect(settingsOf({ handlers, apiKey: 'k', gateway })).toMatchObject({ address, tls: isTls && {} });
});

it.each([
  [{ apiKey: undefined }, /No API key.*no api\.key in/],
  [{ apiKey: 'Bearer hush' }, /^apiKey(?!.*hush)/],
  [{ handlers: {} }, /^handlers: give at least one/],
  [{ handlers: { work: undefined } }, /^handlers.work: must be a function, not undefined/],
  [{ handlers: { 'a b'() {} } }, /^handler: "a b" must be 1 to 64/],
  [{ queue: 'a~b' }, /^queue: "a~b" must be 1 to 64/],
  [{ gateway: 'host:99999' }, /"host:99999" must be host:port/],
  [{ gateway: 'ftp://host' }, /must be host:port/],
  [{ concurrency: 0 }, /^concurrency: 0 must be a whole number from 1/],
  [{ graceMs: '20s' }, /^graceMs: "20s" must be a whole number/],
])('refuses %j', (options, message) => {
  const attempt = () => settingsOf({ handlers, apiKey: 'k', ...(options as object) });
  expect(attempt).toThrow(SetupError);
  expect(attempt).toThrow(message);
});

it.each(['a', 'A.b_c:d-9', '-a', '', 'é', 'a\n', 'a'.repeat(64), 'a'.repeat(65)])(
  'judges the queue %j as the API does',
  (queue) => {
    const attempt = () => settingsOf({ handlers, apiKey: 'k', queue });
    if (nameSchema(MAX_NAME_LENGTH).safeParse(queue).success) expect(attempt().queue).toBe(queue);
    else expect(attempt).toThrow(SetupError);
  },
);
