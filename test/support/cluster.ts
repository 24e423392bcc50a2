import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { credentials, Client as GrpcClient } from '@grpc/grpc-js';
import { grpc } from '@temporalio/proto';
import { type DynamicConfig, dynamicConfigFile } from '../../temporal-config/dynamic-config';
import { deployPath } from './deployment-files';
import { type Launched, Part } from './part';
import { type Ports, reservePorts } from './ports';
import { Postgres } from './postgres';
import { type Env, livePrograms, Program } from './program';
import { findServerPrograms } from './server-programs';
import { until } from './until';

const SERVICES = 'frontend,history,matching,worker,internal-frontend';
/** server.yaml takes this many ports in a row. The fifth is the internal frontend's. */
const SERVER_PORTS = 11;
const { HealthCheckRequest, HealthCheckResponse } = grpc.health.v1;

export interface ClusterOptions {
  /** Laid over the recommended settings. */
  dynamicConfig?: DynamicConfig;
  /** On PostgreSQL: the variables that server.yaml reads, such as NUM_HISTORY_SHARDS (here 4). */
  serverEnv?: Env;
}

/** The real Temporal server on PostgreSQL, configured by the files that we ship. */
export class Cluster {
  readonly postgres: Postgres;
  readonly temporal = new Part('temporal', () => this.launch());
  readonly address: string;
  /** The server's own Prometheus metrics. */
  readonly metricsUrl: string;
  private readonly port: number;
  private hasSchemas = false;

  /** A cluster with nothing started yet. */
  static async create(options: ClusterOptions = {}): Promise<Cluster> {
    return new Cluster(await findServerPrograms(), await reservePorts(), options);
  }

  private constructor(
    private readonly programs: { server: string; sql: string },
    private readonly ports: Ports,
    private readonly options: ClusterOptions,
  ) {
    this.port = Array.from({ length: SERVER_PORTS }, () => ports.take())[0]!;
    this.postgres = new Postgres(ports.take());
    this.address = `127.0.0.1:${this.port}`;
    this.metricsUrl = `http://127.0.0.1:${this.port + SERVER_PORTS - 1}/metrics`;
  }

  async close(): Promise<void> {
    await this.temporal.kill();
    await this.postgres.close();
    this.ports.release();
  }

  async createSchemas(): Promise<void> {
    const server = {
      SQL_TOOL: this.programs.sql,
      SQL_HOST: '127.0.0.1',
      SQL_PORT: String(this.postgres.port),
    };
    await promisify(execFile)('sh', [deployPath('create-schemas.sh')], {
      env: { PATH: process.env.PATH, ...server },
    });
    this.hasSchemas = true;
  }

  /** The server exits if its database is away at start, so that is started first. */
  private async launch(): Promise<Launched> {
    await this.postgres.part.start();
    if (!this.hasSchemas) await this.createSchemas();
    const dynamicConfigPath = join(this.postgres.dir, 'dynamic-config.yaml');
    writeFileSync(dynamicConfigPath, dynamicConfigFile(this.options.dynamicConfig));
    const program = new Program('temporal', [this.programs.server, 'start'], {
      TEMPORAL_SERVER_CONFIG_FILE_PATH: deployPath('server.yaml'),
      TEMPORAL_SERVICES: SERVICES,
      TEMPORAL_ALLOW_NO_AUTH: 'true',
      DYNAMIC_CONFIG_FILE_PATH: dynamicConfigPath,
      POSTGRES_ADDRESS: `127.0.0.1:${this.postgres.port}`,
      BIND_ON_IP: '127.0.0.1',
      SERVER_PORT: this.port,
      NUM_HISTORY_SHARDS: 4,
      ...this.options.serverEnv,
    });
    await until('Temporal serves', () => !livePrograms.has(program) || this.isServing(), 100_000);
    if (!livePrograms.has(program))
      throw new Error(`Temporal did not start:\n${program.output.slice(-3000)}`);
    return program;
  }

  /** Asks the internal frontend, which wants no certificate. */
  private isServing(): Promise<boolean> {
    const client = new GrpcClient(`127.0.0.1:${this.port + 4}`, credentials.createInsecure(), {
      'grpc.use_local_subchannel_pool': 1,
    });
    return new Promise<boolean>((resolve) => {
      client.makeUnaryRequest(
        '/grpc.health.v1.Health/Check',
        (request) => Buffer.from(HealthCheckRequest.encode(request).finish()),
        (bytes) => HealthCheckResponse.decode(bytes),
        { service: 'temporal.api.workflowservice.v1.WorkflowService' },
        { deadline: Date.now() + 5000 },
        (_error, answer) => resolve(answer?.status === HealthCheckResponse.ServingStatus.SERVING),
      );
    }).finally(() => client.close());
  }
}
