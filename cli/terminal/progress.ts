const BAR_WIDTH = 24;
const REDRAW_MS = 100;

/** Moves the bar. Where the total is not known, only the count shows. */
export type Progress = (done: number, total?: number) => void;

/** Draws a bar on standard error while `work` lasts, if that is a terminal. Quick work shows none. */
export async function withProgress<T>(label: string, work: (progress: Progress) => Promise<T>): Promise<T> {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === 'dumb') return work(() => undefined);

  let text = label;
  const redraw = (line: string): void => {
    stderr.cursorTo(0);
    stderr.write(line.slice(0, (stderr.columns || 80) - 1));
    stderr.clearLine(1);
  };
  const timer = setInterval(() => redraw(text), REDRAW_MS);
  try {
    return await work((done, total) => {
      const filled = '█'.repeat(total ? Math.floor((BAR_WIDTH * done) / total) : 0);
      text = total ? `${label} ${filled.padEnd(BAR_WIDTH, '░')} ${done}/${total}` : `${label} ${done}`;
    });
  } finally {
    clearInterval(timer);
    redraw('');
  }
}
