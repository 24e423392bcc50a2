import type { VNode } from 'preact';
import { localTime, relative, span } from '../format';
import { Store, useStore } from '../store';

const clock = new Store(Date.now());
setInterval(() => document.hidden || clock.set(Date.now()), 1000);

function useNow(): number {
  useStore(clock);
  return Date.now();
}

export function Time({ at }: { at: string }): VNode {
  return (
    <time dateTime={at} title={at}>
      {localTime(at)}
    </time>
  );
}

export function Relative({ at }: { at: string }): VNode {
  return (
    <time dateTime={at} title={localTime(at)}>
      {relative(at, useNow())}
    </time>
  );
}

/** For a fire, which may pass between two reads of its schedule. */
export function Countdown({ to }: { to: string }): VNode {
  return Date.parse(to) > useNow() ? <Relative at={to} /> : <>due</>;
}

/** With no end, it counts up. */
export function Elapsed({ from, to }: { from: string; to?: string }): VNode {
  const now = useNow();
  return <>{to ? span(Date.parse(to) - Date.parse(from)) : span(now - Date.parse(from), 1)}</>;
}
