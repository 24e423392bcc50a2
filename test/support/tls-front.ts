import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { type AddressInfo, connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { makeCertificate } from './certificates';

/** TLS in front of a gateway, as a load balancer would put it, with a certificate that signs itself. */
export async function startTlsFront(gatewayAddress: string) {
  const folder = mkdtempSync(join(tmpdir(), 'neverlost-tls-'));
  const { cert: certFile, key: keyFile } = makeCertificate(folder, 'gateway');
  const [cert, key] = [readFileSync(certFile), readFileSync(keyFile)];
  const server = createServer({ cert, key, ALPNProtocols: ['h2'] }, (socket) => {
    const gateway = connect(Number(gatewayAddress.split(':')[1]), '127.0.0.1');
    pipeline(socket, gateway, socket, () => undefined);
  });
  await once(server.unref().listen(0, '127.0.0.1'), 'listening');
  return {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    cert,
    certFile,
    close() {
      server.close();
      rmSync(folder, { recursive: true });
    },
  };
}
