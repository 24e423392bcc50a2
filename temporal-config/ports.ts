import { once } from 'node:events';
import { createServer } from 'node:net';
import { StartError } from './start-error';

/** Refuses an address that cannot be listened on, naming the variable that moves it. */
export async function checkPortFree(host: string, port: number, variable: string): Promise<void> {
  // A client that is waiting for the real server must not keep the probe open.
  const probe = createServer((socket) => socket.destroy());
  try {
    await once(probe.listen(port, host), 'listening');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new StartError(
      code === 'EADDRINUSE'
        ? `Port ${port} on ${host} is in use. Stop what is using it, or set ${variable} to a free port.`
        : `Cannot listen on ${host}, port ${port} (${code}). Check NEVERLOST_HOST and ${variable}.`,
    );
  }
  await once(probe.close(), 'close');
}
