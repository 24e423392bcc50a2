import { connect, createServer, type Socket } from 'node:net';

/** Hands each connection to the next of `backendPorts` that accepts it, as a layer 4 balancer does. */
export function startBalancer(port: number, backendPorts: number[]): { close(): void } {
  const clients = new Set<Socket>();
  let turn = 0;

  function forward(client: Socket, [backendPort, ...others]: number[]): void {
    if (backendPort === undefined || client.destroyed) return void client.destroy();
    const backend = connect({ port: backendPort, host: '127.0.0.1', noDelay: true });
    let isConnected = false;
    backend.once('connect', () => {
      isConnected = true;
      client.pipe(backend).pipe(client);
    });
    backend.on('error', () => (isConnected ? client.destroy() : forward(client, others)));
    client.once('close', () => backend.destroy());
  }

  const server = createServer({ noDelay: true }, (client) => {
    clients.add(client);
    client.on('error', () => client.destroy()).once('close', () => clients.delete(client));
    const first = turn++ % backendPorts.length;
    forward(client, [...backendPorts.slice(first), ...backendPorts.slice(0, first)]);
  }).listen(port, '127.0.0.1');

  return {
    close() {
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}
