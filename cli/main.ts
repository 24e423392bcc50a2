#!/usr/bin/env node
import { Command, InvalidArgumentError } from 'commander';
import { StartError } from '../temporal-config/start-error';
import { type Role, ROLES } from './roles';

function addRoles(text: string, chosen: Role[] = []): Role[] {
  const roles = text.split(',').map((name) => {
    const role = ROLES.find((known) => known === name.trim().toLowerCase());
    if (!role) throw new InvalidArgumentError(`The roles are ${ROLES.join(', ')}.`);
    return role;
  });
  return [...chosen, ...roles];
}

// Each action imports its own code, so that no command waits for Temporal's SDK unless it uses it.
const program = new Command('neverlost').description('Cron schedules and delayed jobs: late, never lost');

program
  .command('start')
  .description('run the platform, with an embedded Temporal server unless TEMPORAL_ADDRESS is set')
  .option('--role <role>', `run only this role: ${ROLES.join(', ')} (repeatable; default: all)`, addRoles)
  .action(async ({ role }: { role?: Role[] }) => (await import('./start.js')).start(role ?? ROLES));

program.parseAsync().catch((error: unknown) => {
  console.error(error instanceof StartError ? error.message : error);
  process.exit(1);
});
