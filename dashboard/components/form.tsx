import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useId, useLayoutEffect, useRef } from 'preact/hooks';
import { isApiError } from '../../sdk/client';
import { type Action, useAction } from '../action';
import { href } from '../route';
import { isOutage } from '../session';
import { Errors, type FieldErrors, owns } from './field';
import { Notice } from './page';

/** A mistake that the page finds by itself. */
export class InputError extends Error {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

export function parsedJson(field: string, text: string): unknown {
  try {
    return text.trim() === '' ? undefined : JSON.parse(text);
  } catch (error) {
    throw new InputError(field, `must be JSON: ${(error as Error).message}`);
  }
}

export function fieldErrorsOf(error?: Error): FieldErrors {
  if (error instanceof InputError) return { [error.field]: error.message };
  return Object.fromEntries(
    isApiError(error) ? error.errors.map(({ field, message }) => [field, message]) : [],
  );
}

function explained(error: Error): ComponentChildren {
  if (isOutage(error)) return 'The API did not answer. This may have been applied, and is safe to try again.';
  if (!isApiError(error, 'overlap')) return error.message;
  return (
    <>
      <a href={href(['runs', error.problem.blockedBy ?? ''])}>Another run</a> is still open, and this schedule
      forbids overlap.
    </>
  );
}

interface FormProps {
  action: Action;
  /** The fields on show. An error of any other is told above the buttons. */
  fields: string[];
  /** Errors found before the form was sent. */
  errors?: FieldErrors;
  buttons: ComponentChildren;
  children?: ComponentChildren;
}

export function Form({ action, fields, errors, buttons, children }: FormProps): VNode {
  const { error } = action;
  const form = useRef<HTMLFormElement>(null);
  const refused = fieldErrorsOf(error);
  const paths = Object.keys(refused);
  const isAtFields = paths.length > 0 && paths.every((path) => fields.some((name) => owns(name, path)));
  useEffect(() => {
    const field = error && form.current?.querySelector<HTMLElement>('[aria-invalid=true]');
    field?.closest('details')?.setAttribute('open', '');
    field?.focus();
  }, [error]);
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    void action.start();
  };
  return (
    <form ref={form} class="stack" noValidate onSubmit={onSubmit}>
      <Errors.Provider value={{ ...errors, ...refused }}>{children}</Errors.Provider>
      {error && !isAtFields && (
        <Notice tone="bad" isAlert>
          {explained(error)}
        </Notice>
      )}
      <div class="row buttons">{buttons}</div>
    </form>
  );
}

export function Submit(props: { action: Action; label: string; isDangerous?: boolean }): VNode {
  return (
    <button class={props.isDangerous ? 'primary danger' : 'primary'} aria-disabled={props.action.isBusy}>
      {props.label}
    </button>
  );
}

interface DialogProps {
  title: string;
  confirm: string;
  isDangerous?: boolean;
  fields?: string[];
  write: () => Promise<unknown>;
  onClose: () => void;
  children: ComponentChildren;
}

/** Asks before a write. The browser keeps the focus inside it, and gives it back on closing. */
export function Dialog({
  title,
  confirm,
  isDangerous,
  fields = [],
  write,
  onClose,
  children,
}: DialogProps): VNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const close = (): void => dialog.current?.close();
  const action = useAction(() => write().then(close));
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const buttons = (
    <>
      <button type="button" onClick={close}>
        Close
      </button>
      <Submit action={action} label={confirm} isDangerous={isDangerous} />
    </>
  );
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <Form action={action} fields={fields} buttons={buttons}>
        <h2 id={id}>{title}</h2>
        {children}
      </Form>
    </dialog>
  );
}
