import type { Command } from 'commander';
import { EXIT } from '../exit';
import { define } from './define';

export function register(program: Command): void {
  define(
    program,
    'doctor [urls...]',
    'check a deployment and the processes at these URLs, and say what to fix',
    ['doctor', 'doctor api-1:8080 gateway-1:9464 worker-1:9464'],
  ).action(async (urls: string[]) => {
    const { doctor } = await import('../doctor/doctor.js');
    if (!(await doctor(urls))) process.exitCode = EXIT.finding;
  });
}
