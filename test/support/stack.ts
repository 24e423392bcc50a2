import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import pino from 'pino';
import { type Role, ROLES } from '../../cli/roles';
import { createClient, localTarget } from '../../temporal-config/connection';
import { startEmbeddedServer } from '../../temporal-config/embedded-server';
import { startBalancer } from './balancer';
import { Cluster, type ClusterOptions } from './cluster';
import { Part } from './part';
import { type Ports, reservePorts } from './ports';
import { CLI, type Env, keepLine, Program } from './program';

/** What it takes to use a running product. */
export interface Endpoints {
  apiUrl: string;
  gatewayAddress: string;
  temporalAddress: string;
  uiUrl: string;
  adminKey: string;
  secret: string;
  dataDir: string;
}

export type Store = 'sqlite' | 'postgres';

/** The store of every stack that names none. */
export function defaultStore(): Store {
  const store = process.env.NEVERLOST_TEST_STORE || 'sqlite';
  if (store === 'sqlite' || store === 'postgres') return store;
  throw new Error(`NEVERLOST_TEST_STORE=${JSON.stringify(store)}: must be sqlite or postgres`);
}

export interface StackOptions extends ClusterOptions {
  /** The embedded server on SQLite, or the real one on PostgreSQL, which has no Web UI. */
  store?: Store;
  /** This many processes of each role. `apiUrl` and `gatewayAddress` are then those of balancers. */
  replicas?: number;
  /** One process for each role, in place of one for all. */
  separateRoles?: boolean;
  /** For the platform's processes. */
  env?: Env;
}

/** Every stack of this process that has not been closed. */
export const openStacks = new Set<Stack>();

/** A private product made of real processes, from dist/, for whatever has to break things. */
export class Stack implements Endpoints {
  readonly dataDir = mkdtempSync(join(tmpdir(), 'neverlost-'));
  readonly adminKey = `admin-${randomUUID()}`;
  readonly secret = `secret-${randomUUID()}`;
  readonly apiUrl: string;
  readonly gatewayAddress: string;
  readonly temporalAddress: string;
  readonly uiUrl: string;
  readonly client: Client;
  /** What the platform's processes are started with. A change applies from their next start. */
  readonly env: Env;
  /** The release that they run. This too applies from their next start. */
  cli = CLI;

  readonly temporal: Part;
  /** Unless roles are separate, these three are one and the same process. Of replicas, each is the first. */
  readonly api: Part;
  readonly gateway: Part;
  readonly worker: Part;
  readonly replicas: Record<Role, Part[]> = { api: [], gateway: [], worker: [] };
  /** Every process: PostgreSQL if there is one, then Temporal, then the platform's. */
  readonly parts: Part[] = [];

  /** Where each of the platform's processes serves /healthz, /readyz and /metrics. */
  readonly statusUrls = new Map<Part, string>();

  /** Each gateway's own, if there are replicas. */
  readonly gatewayAddresses: string[] = [];

  private readonly programs: Program[] = [];
  private readonly balancers: { close(): void }[] = [];

  static async start(options: StackOptions = {}): Promise<Stack> {
    const stack = await Stack.create(options);
    try {
      await stack.startAll();
    } catch (error) {
      await stack.close();
      throw error;
    }
    return stack;
  }

  /** A stack with nothing started yet. */
  static async create(options: StackOptions = {}): Promise<Stack> {
    const isCluster = (options.store ?? defaultStore()) === 'postgres';
    const cluster = isCluster ? await Cluster.create(options) : undefined;
    return new Stack(await reservePorts(), cluster, options);
  }

  private constructor(
    readonly ports: Ports,
    /** Only on PostgreSQL. */
    readonly cluster: Cluster | undefined,
    { separateRoles, replicas = 1, dynamicConfig, env }: StackOptions,
  ) {
    const [apiPort, gatewayPort, port, uiPort] = [ports.take(), ports.take(), ports.take(), ports.take()];
    this.apiUrl = `http://127.0.0.1:${apiPort}`;
    this.gatewayAddress = `127.0.0.1:${gatewayPort}`;
    this.temporalAddress = cluster?.address ?? `127.0.0.1:${port}`;
    this.uiUrl = `http://127.0.0.1:${uiPort}`;
    this.env = {
      NEVERLOST_DATA_DIR: this.dataDir,
      NEVERLOST_API_PORT: apiPort,
      NEVERLOST_GATEWAY_PORT: gatewayPort,
      NEVERLOST_ADMIN_KEY: this.adminKey,
      NEVERLOST_SECRET: this.secret,
      NEVERLOST_GATEWAY_REPLICAS: replicas,
      TEMPORAL_ADDRESS: this.temporalAddress,
      ...env,
    };
    this.client = createClient(localTarget(this.temporalAddress, env?.TEMPORAL_NAMESPACE?.toString()));

    const log = pino(
      { level: 'debug', base: null },
      { write: (line) => keepLine('temporal', line.trimEnd()) },
    );
    this.temporal =
      cluster?.temporal ??
      new Part('temporal', () =>
        startEmbeddedServer({ dataDir: this.dataDir, port, uiPort, dynamicConfig, log }),
      );
    this.parts.push(...(cluster ? [cluster.postgres.part] : []), this.temporal);

    if (replicas > 1) this.addReplicas(replicas, { api: apiPort, gateway: gatewayPort });
    else if (separateRoles) for (const role of ROLES) this.addPart(role, [role]);
    else this.addPart('platform', ROLES);
    this.api = this.replicas.api[0]!;
    this.gateway = this.replicas.gateway[0]!;
    this.worker = this.replicas.worker[0]!;
    openStacks.add(this);
  }

  /** The one process that has every role. */
  get platform(): Part {
    if (this.api !== this.worker) throw new Error('Roles are separate: use api, gateway or worker');
    return this.api;
  }

  /** Adds a process, not yet started. A replica needs a port of its own, from `ports.take()`. */
  addPart(name: string, roles: readonly Role[], env: Env = {}): Part {
    const status = roles.includes('api') ? {} : { NEVERLOST_STATUS_PORT: this.ports.take() };
    const part = new Part(name, async () => {
      const program = new Program(name, [process.execPath, this.cli, 'start', '--role', roles.join(',')], {
        ...this.env,
        ...status,
        ...env,
      });
      this.programs.push(program);
      await program.prints('neverlost is ready');
      return program;
    });
    this.parts.push(part);
    const own: Env = { ...this.env, ...status, ...env };
    this.statusUrls.set(
      part,
      `http://127.0.0.1:${roles.includes('api') ? own.NEVERLOST_API_PORT : own.NEVERLOST_STATUS_PORT}`,
    );
    for (const role of roles) this.replicas[role].push(part);
    return part;
  }

  private addReplicas(count: number, fronts: Record<'api' | 'gateway', number>): void {
    for (const role of ['api', 'gateway'] as const) {
      const ports = Array.from({ length: count }, () => this.ports.take());
      const variable = `NEVERLOST_${role.toUpperCase()}_PORT`;
      ports.forEach((port, index) => this.addPart(`${role}-${index + 1}`, [role], { [variable]: port }));
      if (role === 'gateway') this.gatewayAddresses.push(...ports.map((port) => `127.0.0.1:${port}`));
      this.balancers.push(startBalancer(fronts[role], ports));
    }
    for (let number = 1; number <= count; number++) this.addPart(`worker-${number}`, ['worker']);
  }

  /** Starts whatever is down. */
  async startAll(): Promise<void> {
    await this.cluster?.postgres.part.start();
    await this.temporal.start();
    await Promise.all(this.parts.map((part) => part.start()));
  }

  async killAll(): Promise<void> {
    await Promise.all(this.parts.map((part) => part.kill()));
  }

  /** All that the platform's processes have written. */
  logs(): string {
    return this.programs.map(({ output }) => output).join('');
  }

  /** Kills every process and deletes the data. */
  async close(): Promise<void> {
    if (!openStacks.delete(this)) return;
    await Promise.all(this.programs.map((program) => program.end('SIGKILL')));
    for (const balancer of this.balancers) balancer.close();
    await this.cluster?.close();
    await this.killAll();
    await this.client.connection.close();
    this.ports.release();
    rmSync(this.dataDir, { recursive: true, force: true });
  }
}
