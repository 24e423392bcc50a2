import { useEffect, useState } from 'preact/hooks';

/** A value that lives outside the tree of components. */
export class Store<Value> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of this.listeners) listener();
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, show] = useState(store.value);
  useEffect(() => {
    show(store.value);
    return store.subscribe(() => show(store.value));
  }, [store]);
  return store.value;
}
