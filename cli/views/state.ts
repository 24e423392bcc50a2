import { type Span, type Style, styled } from '../terminal/output';

const STYLES: Record<string, Style> = {
  ACTIVE: 'green',
  SUCCEEDED: 'green',
  COMPLETED: 'green',
  RUNNING: 'cyan',
  QUEUED: 'cyan',
  PAUSED: 'yellow',
  RETRYING: 'yellow',
  SKIPPED_OVERLAP: 'yellow',
  FAILED: 'red',
  MISSED: 'red',
  SUSPENDED: 'red',
};

export function stateSpan(state: string, width = 0): Span {
  return styled(STYLES[state] ?? 'dim', state.padEnd(width));
}
