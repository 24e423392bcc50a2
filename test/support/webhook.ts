import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface Received {
  path?: string;
  headers: Record<string, string>;
  body: string;
}

export interface Receiver {
  url: string;
  port: number;
  received: Received[];
  /** Can be replaced at any time. One that does nothing makes a webhook that hangs. */
  answer: (response: ServerResponse) => void;
  close(): Promise<void>;
}

/** A webhook on loopback that keeps what it is sent. */
export async function startReceiver(
  answer: Receiver['answer'] = (response) => response.end(),
): Promise<Receiver> {
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    receiver.received.push({ path: request.url, headers: request.headers as Received['headers'], body });
    receiver.answer(response);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = server.address() as AddressInfo;
  const receiver: Receiver = {
    url: `http://127.0.0.1:${port}/hook`,
    port,
    received: [],
    answer,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
  return receiver;
}
