import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import pino from 'pino';
import { type Role, ROLES } from '../../cli/roles';
import { createClient, localTarget } from '../../temporal-config/connection';
import type { DynamicConfig } from '../../temporal-config/dynamic-config';
import { startEmbeddedServer } from '../../temporal-config/embedded-server';
import { Part } from './part';
import { type Ports, reservePorts } from './ports';
import { type Env, keepLine, neverlost, type Program } from './program';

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

export interface StackOptions {
  /** One process for each role, in place of one for all. */
  separateRoles?: boolean;
  dynamicConfig?: DynamicConfig;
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

  readonly temporal: Part;
  /** Unless roles are separate, these three are one and the same process. */
  readonly api: Part;
  readonly gateway: Part;
  readonly worker: Part;
  /** Every process, Temporal first. */
  readonly parts: Part[] = [];

  private readonly programs: Program[] = [];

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
    return new Stack(await reservePorts(), options);
  }

  private constructor(
    readonly ports: Ports,
    { separateRoles, dynamicConfig, env }: StackOptions,
  ) {
    const [apiPort, gatewayPort, port, uiPort] = [ports.take(), ports.take(), ports.take(), ports.take()];
    this.apiUrl = `http://127.0.0.1:${apiPort}`;
    this.gatewayAddress = `127.0.0.1:${gatewayPort}`;
    this.temporalAddress = `127.0.0.1:${port}`;
    this.uiUrl = `http://127.0.0.1:${uiPort}`;
    this.env = {
      NEVERLOST_DATA_DIR: this.dataDir,
      NEVERLOST_API_PORT: apiPort,
      NEVERLOST_GATEWAY_PORT: gatewayPort,
      NEVERLOST_ADMIN_KEY: this.adminKey,
      NEVERLOST_SECRET: this.secret,
      TEMPORAL_ADDRESS: this.temporalAddress,
      ...env,
    };
    this.client = createClient(localTarget(this.temporalAddress, env?.TEMPORAL_NAMESPACE?.toString()));

    const log = pino(
      { level: 'debug', base: null },
      { write: (line) => keepLine('temporal', line.trimEnd()) },
    );
    this.temporal = new Part('temporal', () =>
      startEmbeddedServer({ dataDir: this.dataDir, port, uiPort, dynamicConfig, log }),
    );
    this.parts.push(this.temporal);

    const together = separateRoles ? undefined : this.addPart('platform', ROLES);
    this.api = together ?? this.addPart('api', ['api']);
    this.gateway = together ?? this.addPart('gateway', ['gateway']);
    this.worker = together ?? this.addPart('worker', ['worker']);
    openStacks.add(this);
  }

  /** The one process that has every role. */
  get platform(): Part {
    if (this.api !== this.worker) throw new Error('Roles are separate: use api, gateway or worker');
    return this.api;
  }

  /** Adds a process, not yet started. A replica needs a port of its own, from `ports.take()`. */
  addPart(name: string, roles: readonly Role[], env: Env = {}): Part {
    const part = new Part(name, async () => {
      const program = neverlost(['start', '--role', roles.join(',')], { ...this.env, ...env }, name);
      this.programs.push(program);
      await program.prints('neverlost is ready');
      return program;
    });
    this.parts.push(part);
    return part;
  }

  /** Starts whatever is down. */
  async startAll(): Promise<void> {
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
    await this.killAll();
    await this.client.connection.close();
    this.ports.release();
    rmSync(this.dataDir, { recursive: true, force: true });
  }
}
