#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { StartError } from '../temporal-config/start-error';
import { define } from './commands/define';
import { EXIT } from './exit';
import { explained } from './failure';
import { type Role, ROLES } from './roles';
import { remark, styled, tolerateClosedPipes } from './terminal/output';

/** Only the module of the command that is named is loaded. Help needs them all. */
const COMMANDS: Record<string, () => Promise<{ register(program: Command): void }>> = {
  schedules: () => import('./commands/schedules.js'),
  jobs: () => import('./commands/jobs.js'),
  runs: () => import('./commands/runs.js'),
  alerts: () => import('./commands/alerts.js'),
  preview: () => import('./commands/preview.js'),
  audit: () => import('./commands/audit.js'),
  backfill: () => import('./commands/backfill.js'),
  apply: () => import('./commands/apply.js'),
  export: () => import('./commands/export.js'),
  import: () => import('./commands/import.js'),
  tenants: () => import('./commands/tenants.js'),
  setup: () => import('./commands/setup.js'),
  doctor: () => import('./commands/doctor.js'),
};

const HELP = `
Examples:
  neverlost start
  neverlost jobs put hello --handler hello --delay 5s --follow
  neverlost apply -f schedules.yaml --dry-run
  neverlost runs --follow

Environment:
  NEVERLOST_URL, NEVERLOST_API_KEY  the API and your tenant's key (default: the local platform's)
  NEVERLOST_ADMIN_KEY               for tenants and --all-tenants
  NO_COLOR                          print no color

Exit codes:
  1 unexpected failure    2 invalid input     3 not found    4 no valid key
  5 conflict or quota     6 platform away     7 a run failed, or a check found something`;

function addRoles(text: string, chosen: Role[] = []): Role[] {
  const roles = text.split(',').map((name) => {
    const role = ROLES.find((known) => known === name.trim().toLowerCase());
    if (!role) throw new InvalidArgumentError(`The roles are ${ROLES.join(', ')}.`);
    return role;
  });
  return [...chosen, ...roles];
}

// Each action imports its own code, so that no command waits for Temporal's SDK unless it uses it.
const program = new Command('neverlost')
  .description('Cron schedules and delayed jobs: late, never lost')
  .addHelpText('after', HELP)
  .showHelpAfterError('See "neverlost --help".')
  .exitOverride();

define(
  program,
  'start',
  'run the platform, with an embedded Temporal server unless TEMPORAL_ADDRESS is set',
  ['start', 'start --role api,gateway'],
)
  .option('--role <role>', `run only this role: ${ROLES.join(', ')} (repeatable; default: all)`, addRoles)
  .action(async ({ role }: { role?: Role[] }) => (await import('./start.js')).start(role ?? ROLES));

async function main(): Promise<void> {
  tolerateClosedPipes();
  const [named = ''] = process.argv.slice(2);
  if (!program.commands.some((command) => command.name() === named)) {
    const loaders = Object.hasOwn(COMMANDS, named) ? [COMMANDS[named]!] : Object.values(COMMANDS);
    for (const load of loaders) (await load()).register(program);
  }
  await program.parseAsync();
}

main().catch((error: unknown) => {
  const failure = explained(error);
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT.invalid;
  } else if (failure) {
    const [first = '', ...rest] = failure.lines;
    remark([[styled('red', 'error: '), first], ...rest]);
    process.exitCode = failure.exitCode;
  } else {
    console.error(error instanceof StartError ? error.message : error);
    process.exit(EXIT.failure);
  }
});
