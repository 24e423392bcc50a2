/** Under npm one Ctrl-C arrives twice: from the terminal, and forwarded. */
const SAME_SIGNAL_MS = 1000;

/** Calls `onFirst` at the first of these signals, and `onAgain` at a later one. Returns how to stop listening. */
export function onStopSignal(
  signals: readonly NodeJS.Signals[],
  onFirst: (signal: NodeJS.Signals) => void,
  onAgain: () => void,
): () => void {
  let firstAt: number | undefined;
  function listener(signal: NodeJS.Signals): void {
    if (firstAt === undefined) {
      firstAt = performance.now();
      onFirst(signal);
    } else if (performance.now() - firstAt > SAME_SIGNAL_MS) onAgain();
  }
  for (const signal of signals) process.on(signal, listener);
  return () => signals.forEach((signal) => process.off(signal, listener));
}
