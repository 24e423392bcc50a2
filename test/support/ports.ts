import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { checkPortFree } from '../../temporal-config/ports';

// Below every system's ephemeral range, so no client socket takes a port while its server is down.
const FIRST_PORT = 12_000;
const BLOCK_SIZE = 16;
const BLOCKS = 1000;

export interface Ports {
  /** Another port of the block, which has fifteen. */
  take(): number;
  release(): void;
}

/** Reserves a block of ports against all other test processes, by listening on its first until released. */
export async function reservePorts(): Promise<Ports> {
  for (let attempt = 1; ; attempt++) {
    const base = FIRST_PORT + randomInt(BLOCKS) * BLOCK_SIZE;
    const ports = Array.from({ length: BLOCK_SIZE - 1 }, (_, index) => base + 1 + index);
    const lock = createServer().unref();
    try {
      await once(lock.listen(base, '127.0.0.1'), 'listening');
      for (const port of ports) await checkPortFree('127.0.0.1', port, 'a test port');
    } catch (error) {
      lock.close();
      if (attempt === 50) throw error;
      continue;
    }
    return {
      take() {
        const port = ports.shift();
        if (!port) throw new Error('This block of ports is used up');
        return port;
      },
      release: () => void lock.close(),
    };
  }
}
