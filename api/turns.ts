/** Runs the pieces of work that share a key one at a time, in the order in which they came. */
export class Turns {
  private readonly lastByKey = new Map<string, Promise<unknown>>();

  take<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.lastByKey.get(key) ?? Promise.resolve()).then(work);
    const leave = (): void => {
      if (this.lastByKey.get(key) === done) this.lastByKey.delete(key);
    };
    const done = result.then(leave, leave);
    this.lastByKey.set(key, done);
    return result;
  }
}
