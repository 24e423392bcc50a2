import { useEffect, useState } from 'preact/hooks';
import { type Call, call, isOutage } from './session';
import { Store } from './store';

/** Between reads. A read by id is cheap for the server, a list is not, and a summary is many lists. */
export const PACE_MS = { item: 3000, list: 10_000, summary: 30_000, once: Infinity };
const OUTAGE_PACE_MS = 5000;
const IDLE_AFTER_MS = 300_000;
const IDLE_PACE_MS = 60_000;
/** Lists trail a write by a moment. */
const SETTLE_MS = 1500;

/** How many of the reads on show last found the API away. */
export const outages = new Store(0);
const refreshes = new Store(0);
const refresh = (): void => refreshes.set(refreshes.value + 1);

let touchedAt = Date.now();
const isIdle = (): boolean => Date.now() - touchedAt > IDLE_AFTER_MS;
for (const event of ['pointermove', 'pointerdown', 'keydown']) {
  addEventListener(event, () => {
    const wasIdle = isIdle();
    touchedAt = Date.now();
    if (wasIdle) refresh();
  });
}

export function refreshAfterWrite(): void {
  refresh();
  setTimeout(refresh, SETTLE_MS);
}

export interface Live<Data> {
  /** The last answer. It stays through an outage, and while other inputs are being read. */
  data?: Data;
  error?: Error;
}

/** Keeps reading while the tab is visible, one call at a time. `inputs` is all that `read` depends on. */
export function useLive<Data>(
  read: Call<Data>,
  inputs: unknown,
  pace: number | ((data?: Data) => number),
): Live<Data> {
  const [live, setLive] = useState<Live<Data>>({});

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let [isStopped, isReading, isDue, isAway] = [false, false, false, false];

    function setAway(value: boolean): void {
      outages.set(outages.value + Number(value) - Number(isAway));
      isAway = value;
    }

    async function readNow(): Promise<void> {
      clearTimeout(timer);
      isDue = true;
      if (isReading || document.hidden) return;
      [isReading, isDue] = [true, false];
      const next: Live<Data> = await call(read).then(
        (data) => ({ data }),
        (error: Error) => ({ error }),
      );
      isReading = false;
      if (isStopped) return;
      setAway(isOutage(next.error));
      setLive((last) => (isAway ? { ...last, ...next } : next));
      const paceMs = isAway ? OUTAGE_PACE_MS : typeof pace === 'number' ? pace : pace(next.data);
      if (isDue) void readNow();
      else if (paceMs < Infinity) timer = setTimeout(readNow, Math.max(paceMs, isIdle() ? IDLE_PACE_MS : 0));
    }

    const onShown = (): void => void (isDue && readNow());
    const unsubscribe = pace === PACE_MS.once ? undefined : refreshes.subscribe(readNow);
    document.addEventListener('visibilitychange', onShown);
    void readNow();
    return () => {
      isStopped = true;
      clearTimeout(timer);
      setAway(false);
      unsubscribe?.();
      document.removeEventListener('visibilitychange', onShown);
    };
  }, [JSON.stringify(inputs)]);

  return live;
}
