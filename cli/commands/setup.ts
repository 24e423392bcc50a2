import type { Command } from 'commander';
import { define } from './define';

export function register(program: Command): void {
  define(program, 'setup', 'prepare the namespace of the cluster at TEMPORAL_ADDRESS (safe to repeat)', [
    'setup',
  ]).action(async () => (await import('../setup.js')).setup());
}
