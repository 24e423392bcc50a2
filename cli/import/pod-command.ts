import { z } from 'zod';
import type { Manifest } from './manifest';
import { NotImportable, type ImportReport } from './report';

export interface PodCommand {
  command: string[];
  env?: Record<string, string>;
  image?: string;
}

/** Unquoted, `1.10` and `010` have lost their spelling by the time they are numbers, so they are refused too. */
const textSchema = z.string({ error: 'must be text: put a number or a boolean in quotes' });
const wordsSchema = z.array(textSchema, { error: 'must be a list of words' }).default([]);

/** Kubernetes, not a shell, replaces `$(NAME)` with a variable that is set and `$$` with `$`. */
function expand(text: string, env: Map<string, string>): string {
  return text.replace(/\$\$|\$\(([^)]*)\)/g, (match, name?: string) =>
    name === undefined ? '$' : (env.get(name) ?? match),
  );
}

function environmentOf(container: Manifest, report: ImportReport): Map<string, string> {
  const env = new Map<string, string>();
  for (const variable of container.get('env').items()) {
    const name = variable.get('name').read(textSchema);
    if (variable.get('valueFrom').isGiven) {
      report.note(
        variable.line,
        `${JSON.stringify(name)} takes its value from the cluster: set it on the worker`,
      );
    } else {
      env.set(name, expand(variable.get('value').read(textSchema.default('')), env));
    }
  }
  return env;
}

/** What the pod's first container runs. */
export function podCommandOf(pod: Manifest, report: ImportReport): PodCommand {
  const [container, ...others] = pod.get('containers').items();
  if (!container) throw new NotImportable('has no jobTemplate.spec.template.spec.containers', pod.line);
  for (const { line } of others) report.note(line, "only the first container's command is carried over");
  container.get('name');
  const env = environmentOf(container, report);
  const command = container.get('command').read(wordsSchema);
  if (command.length === 0) {
    report.note(
      container.line,
      "there is no command: put the image's entrypoint at the start of payload.command",
    );
  }
  return {
    command: [...command, ...container.get('args').read(wordsSchema)].map((word) => expand(word, env)),
    env: env.size > 0 ? Object.fromEntries(env) : undefined,
    image: container.get('image').read(textSchema.optional()),
  };
}
