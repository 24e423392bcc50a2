import { Client, credentials, Metadata, status } from '@grpc/grpc-js';
import { temporal } from '@temporalio/proto';
import { SERVICE } from '../../gateway/methods';

const messages = temporal.api.workflowservice.v1 as any;

export interface Answer {
  code: status;
  details?: string;
  response?: any;
}

/** A worker's calls, one at a time and with nothing that an SDK would add or hide. */
export function rawGateway(address: string, key?: string, channelOptions = {}) {
  const client = new Client(address, credentials.createInsecure(), channelOptions);
  const metadata = new Metadata();
  if (key) metadata.set('authorization', `Bearer ${key}`);
  const same = (bytes: Buffer) => bytes;

  function send(path: string, bytes: Uint8Array, timeoutMs = 60_000): Promise<Answer> {
    return new Promise((resolve) =>
      client.makeUnaryRequest(
        path,
        same,
        same,
        Buffer.from(bytes),
        metadata,
        { deadline: Date.now() + timeoutMs },
        (error, response) =>
          resolve(error ? { code: error.code, details: error.details } : { code: status.OK, response }),
      ),
    );
  }

  async function call(method: string, request: object, timeoutMs?: number): Promise<Answer> {
    const bytes = messages[`${method}Request`].encode({ namespace: 'default', ...request }).finish();
    const answer = await send(`/${SERVICE}/${method}`, bytes, timeoutMs);
    return { ...answer, response: answer.response && messages[`${method}Response`].decode(answer.response) };
  }

  const poll = (name = 'default', timeoutMs?: number) =>
    call('PollActivityTaskQueue', { taskQueue: { name }, identity: 'raw' }, timeoutMs);

  async function take(queue?: string): Promise<{ taskToken: Uint8Array; run: any }> {
    const { code, details, response } = await poll(queue);
    if (!response?.taskToken?.length) throw new Error(`No task: ${status[code]} ${details}`);
    return {
      taskToken: response.taskToken,
      run: JSON.parse(Buffer.from(response.input.payloads[0].data).toString()),
    };
  }

  return { send, call, poll, take, close: () => client.close() };
}

export function payloads(data: string | Buffer, encoding = 'json/plain') {
  return { payloads: [{ metadata: { encoding: Buffer.from(encoding) }, data: Buffer.from(data) }] };
}
