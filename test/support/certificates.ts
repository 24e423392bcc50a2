import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** A self-signed certificate for this machine, good for a server or a client, and its own authority. */
export function makeCertificate(dir: string, name: string): { cert: string; key: string } {
  const [cert, key] = [join(dir, `${name}.pem`), join(dir, `${name}.key`)];
  const options = [
    ...['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-days', '1'],
    ...['-subj', `/CN=${name}`, '-addext', 'subjectAltName=DNS:localhost,DNS:gateway.test,IP:127.0.0.1'],
    // The SDK's native part refuses an authority's certificate from a server.
    ...['-addext', 'basicConstraints=critical,CA:FALSE'],
  ];
  execFileSync('openssl', ['req', '-x509', ...options, '-out', cert, '-keyout', key], { stdio: 'pipe' });
  return { cert, key };
}
