import { spawnSync } from 'node:child_process';

const FREEZE_DEADLINE_MS = 10_000;

export interface Launched {
  pid: number;
  exited: Promise<unknown>;
  /** An orderly stop, if it takes more than SIGTERM. */
  stop?(): Promise<unknown>;
  /** For a part that is more than one process. */
  signal?(signal: NodeJS.Signals): void;
}

/** One process of a stack, which keeps its ports and its data from one start to the next. */
export class Part {
  private running?: Launched;
  private launching?: Promise<void>;

  constructor(
    readonly name: string,
    private readonly launch: () => Promise<Launched>,
  ) {}

  /** Undefined while it is down. */
  get pid(): number | undefined {
    return this.running?.pid;
  }

  /** Resolves once it is ready. Does nothing if it is up. */
  async start(): Promise<void> {
    if (this.running) return;
    this.launching ??= this.launch()
      .then((launched) => {
        this.running = launched;
        void launched.exited.then(() => (this.running = undefined));
      })
      .finally(() => (this.launching = undefined));
    await this.launching;
  }

  async stop(): Promise<void> {
    const { running } = this;
    this.thaw();
    if (running?.stop) await running.stop();
    else this.signal('SIGTERM');
    await running?.exited;
  }

  async kill(): Promise<void> {
    await this.launching?.catch(() => undefined);
    this.signal('SIGKILL');
    await this.running?.exited;
  }

  /** `kill -9`, then start. For an orderly one, call `stop` and `start`. */
  async restart(): Promise<void> {
    await this.kill();
    await this.start();
  }

  /** Returns once it stands still: until one thread has taken the signal, the others go on answering. */
  freeze(): void {
    this.signal('SIGSTOP');
    const giveUpAt = Date.now() + FREEZE_DEADLINE_MS;
    while (this.pid !== undefined && isMoving(this.pid)) {
      if (Date.now() > giveUpAt) throw new Error(`${this.name} did not freeze`);
    }
  }

  thaw(): void {
    this.signal('SIGCONT');
  }

  private signal(signal: NodeJS.Signals): void {
    if (this.running?.signal) this.running.signal(signal);
    else if (this.running) signalIfAlive(this.running.pid, signal);
  }
}

function isMoving(pid: number): boolean {
  return /^\s*[^TZ\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
}

export function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
