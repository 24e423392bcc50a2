/** A reason not to start that the operator can fix. Its message says how, and is shown with no stack. */
export class StartError extends Error {
  override readonly name = 'StartError';
}
