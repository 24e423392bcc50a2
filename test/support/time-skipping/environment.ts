import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { installQuietRuntime } from '../tenant-worker';

const run = promisify(execFile);

/** A script in `dir` that starts the server from its Maven artifact. */
async function scriptFromMaven(dir: string): Promise<string> {
  const [classPathFile, script] = [join(dir, 'class-path'), join(dir, 'test-server')];
  const goal = ['dependency:build-classpath', `-Dmdep.outputFile=${classPathFile}`];
  await run('mvn', ['-q', '-B', '-f', join(__dirname, 'pom.xml'), ...goal]);
  const java = `java -XX:TieredStopAtLevel=1 -cp '${readFileSync(classPathFile, 'utf8')}'`;
  const lines = ['#!/bin/sh', `exec ${java} io.temporal.testserver.TestServer "$@" 2>/dev/null`];
  writeFileSync(script, lines.join('\n'), { mode: 0o755 });
  return script;
}

/**
 * Temporal's time-skipping test server. It comes from Maven Central where `mvn` is installed, since
 * a CI runner may reach only package registries, and is otherwise downloaded by the SDK.
 */
export async function startTimeSkipping(dir: string): Promise<TestWorkflowEnvironment> {
  installQuietRuntime();
  const path = await scriptFromMaven(dir).catch((error) => {
    if (error.code !== 'ENOENT') throw error;
  });
  const server = path ? { executable: { type: 'existing-path' as const, path } } : {};
  return TestWorkflowEnvironment.createTimeSkipping({ server });
}
