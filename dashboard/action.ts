import { useRef, useState } from 'preact/hooks';
import { newIdempotencyKey } from '../sdk/client/transport';
import { refreshAfterWrite } from './live';
import { Store } from './store';

const TOAST_MS = 5000;

export const toast = new Store('');
let toastTimer: ReturnType<typeof setTimeout> | undefined;

export function announce(message: string): void {
  toast.set(message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.set(''), TOAST_MS);
}

export interface Action {
  start(): Promise<void>;
  /** Clears the error. */
  forget(): void;
  isBusy: boolean;
  error?: Error;
}

/** A write that a reader asked for. A second click does nothing while the first is under way. */
export function useAction(write: () => Promise<unknown>): Action {
  const [state, setState] = useState<Pick<Action, 'isBusy' | 'error'>>({ isBusy: false });
  const isUnderWay = useRef(false);
  async function start(): Promise<void> {
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    setState({ isBusy: true });
    try {
      await write();
      setState({ isBusy: false });
      refreshAfterWrite();
    } catch (error) {
      setState({ isBusy: false, error: error as Error });
    }
    isUnderWay.current = false;
  }
  return { ...state, start, forget: () => setState({ isBusy: false }) };
}

/** One key for as long as a dialog is open, so that trying again after a lost answer makes no second run. */
export function useIdempotencyKey(): { idempotencyKey: string } {
  return useState(() => ({ idempotencyKey: newIdempotencyKey() }))[0];
}
