/** Scripts depend on these: docs/cli.md lists them. */
export const EXIT = {
  failure: 1,
  invalid: 2,
  notFound: 3,
  denied: 4,
  conflict: 5,
  unavailable: 6,
  /** The command worked, and what it found is bad news. */
  finding: 7,
} as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A failure whose lines tell the user the cause and what to do. */
export class CommandError extends Error {
  readonly lines: string[];

  constructor(
    readonly exitCode: ExitCode,
    ...lines: string[]
  ) {
    super(lines.join('\n'));
    this.lines = lines;
  }
}
