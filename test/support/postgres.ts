import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { type Launched, Part, signalIfAlive } from './part';
import { livePrograms, Program } from './program';

const DEBIAN_VERSIONS = '/usr/lib/postgresql';
const USER = 'temporal';

/** Durability stays at its defaults: every commit is synced. */
const SETTINGS = [
  'listen_addresses=127.0.0.1',
  'unix_socket_directories=',
  'max_connections=200',
  'shared_buffers=256MB',
  // Kept in the data folder, so that a kill leaves nothing elsewhere.
  'dynamic_shared_memory_type=mmap',
  'lc_messages=C',
];

/** Debian keeps the server's programs off PATH. */
function findBinDir(): string {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS) : [];
  const debian = versions.sort((a, b) => Number(b) - Number(a)).map((v) => join(DEBIAN_VERSIONS, v, 'bin'));
  const found = [...(process.env.PATH ?? '').split(delimiter), ...debian].find((dir) =>
    ['initdb', 'postgres', 'psql', 'pg_basebackup'].every((program) => existsSync(join(dir, program))),
  );
  if (found) return found;
  throw new Error(
    'PostgreSQL 12 or later is needed, with initdb on PATH. Install it with `apt-get install postgresql`, ' +
      '`brew install postgresql` or `micromamba install -c conda-forge postgresql`.',
  );
}

/** PostgreSQL refuses to run as root. */
function findOwner(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/** Each backend has a process group of its own. The parent is held still, so that it forks no more. */
function signalFamily(pid: number, signal: NodeJS.Signals): void {
  signalIfAlive(pid, 'SIGSTOP');
  const children = spawnSync('pgrep', ['-P', String(pid)], { encoding: 'utf8' }).stdout.match(/\d+/g) ?? [];
  for (const member of [...children.map(Number), pid]) signalIfAlive(member, signal);
}

/** A PostgreSQL server in a temporary folder, on loopback, with no password. */
export class Postgres {
  private readonly binDir = findBinDir();
  private readonly owner = findOwner();
  readonly dir = mkdtempSync(join(tmpdir(), 'neverlost-postgres-'));
  readonly part = new Part('postgres', () => this.launch());
  readonly dataDir = join(this.dir, 'data');

  constructor(readonly port: number) {
    if (this.owner) chownSync(this.dir, this.owner.uid, this.owner.gid);
  }

  /** Runs one of PostgreSQL's programs against this server, and gives its output. */
  async run(program: string, ...args: string[]): Promise<string> {
    const env = { PATH: process.env.PATH, PGHOST: '127.0.0.1', PGPORT: String(this.port), PGUSER: USER };
    const options = { ...this.owner, cwd: this.dir, env };
    return (await promisify(execFile)(join(this.binDir, program), args, options)).stdout.trim();
  }

  query(database: string, sql: string): Promise<string> {
    return this.run('psql', '--no-psqlrc', '--tuples-only', '--no-align', '-d', database, '-c', sql);
  }

  /** Stops it and deletes the data. */
  async close(): Promise<void> {
    // Unlike SIGKILL, this lets it return its shared memory.
    if (this.part.pid) signalIfAlive(this.part.pid, 'SIGQUIT');
    await this.part.stop();
    await this.part.kill();
    rmSync(this.dir, { recursive: true, force: true });
  }

  private async launch(): Promise<Launched> {
    if (!existsSync(this.dataDir)) {
      await this.run('initdb', '-U', USER, '-A', 'trust', '-E', 'UTF8', '--no-locale', '-N', this.dataDir);
    }
    const settings = [...SETTINGS, `port=${this.port}`].flatMap((setting) => ['-c', setting]);
    const program = new Program(
      'postgres',
      [join(this.binDir, 'postgres'), '-D', this.dataDir, ...settings],
      {},
      { ...this.owner, cwd: this.dir },
    );
    await program.prints('ready to accept connections');
    return {
      pid: program.pid,
      exited: program.exited,
      // On SIGTERM it would wait for Temporal to disconnect.
      stop: () => program.end('SIGINT'),
      signal: (signal) => livePrograms.has(program) && signalFamily(program.pid, signal),
    };
  }
}
