/** Thrown by a handler, it fails the run at once, whatever attempts are left. */
export class NonRetryableError extends Error {
  constructor(message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = new.target.name;
  }
}
