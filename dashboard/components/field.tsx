import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext, useId } from 'preact/hooks';
import { readerOffsetMinutes } from '../format';
import { Icon } from './icon';

/** Messages by the API's name for a field, such as `retry.maxAttempts`. */
export type FieldErrors = Record<string, string>;
export const Errors = createContext<FieldErrors>({});

/** A field also owns the errors of its parts, such as `skipDates.2`. */
export function owns(name: string, path: string): boolean {
  return path === name || path.startsWith(`${name}.`) || path.startsWith(`${name}[`);
}

export function useFieldError(name: string): string | undefined {
  return Object.entries(useContext(Errors)).find(([path]) => owns(name, path))?.[1];
}

export function FieldError({ id, message }: { id: string; message?: string }): VNode | null {
  if (!message) return null;
  return (
    <p id={id} class="field-error">
      <Icon name="bang" />
      {message}
    </p>
  );
}

export interface FieldProps {
  name: string;
  label: string;
  value: string;
  onChange: (value: string) => void;
  hint?: ComponentChildren;
  /** Labels by value: makes it a menu. */
  options?: Record<string, string>;
  /** Makes it a box of several lines. */
  rows?: number;
  /** The value of an `instant` is RFC 3339, and is shown in the reader's zone. */
  type?: 'text' | 'password' | 'search' | 'instant';
  placeholder?: string;
  list?: string;
  isCode?: boolean;
  isWide?: boolean;
  readOnly?: boolean;
}

function toLocalInput(instant: string): string {
  const at = Date.parse(instant) + readerOffsetMinutes(instant) * 60_000;
  return Number.isNaN(at) ? '' : new Date(at).toISOString().slice(0, 16);
}

export function Field(props: FieldProps): VNode {
  const { name, label, value, onChange, hint, options, rows, type = 'text', placeholder } = props;
  const id = useId();
  const error = useFieldError(name);
  const control = {
    id,
    name,
    class: props.isCode ? 'mono' : undefined,
    'aria-invalid': Boolean(error),
    'aria-describedby': [error && `${id}-error`, hint && `${id}-hint`].filter(Boolean).join(' ') || undefined,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onChange(currentTarget.value),
  };
  const typed = { ...control, value, placeholder, spellcheck: false, autocapitalize: 'off' as const };
  return (
    <div class={props.isWide ? 'field wide' : 'field'}>
      <label for={id}>{label}</label>
      {options ? (
        <select {...control} value={value}>
          {Object.entries(options).map(([option, text]) => (
            <option value={option}>{text}</option>
          ))}
        </select>
      ) : rows ? (
        <textarea {...typed} rows={rows} />
      ) : type === 'instant' ? (
        // Left to the browser while it has the focus: a date that is half typed has no value to give back.
        <input
          {...control}
          type="datetime-local"
          max="9999-12-31T23:59"
          ref={(input) =>
            void (input && input !== document.activeElement && (input.value = toLocalInput(value)))
          }
          onInput={({ currentTarget }) => onChange(new Date(currentTarget.value).toJSON() ?? '')}
        />
      ) : (
        <input {...typed} type={type} list={props.list} readOnly={props.readOnly} autocomplete="off" />
      )}
      <FieldError id={`${id}-error`} message={error} />
      {hint && (
        <p id={`${id}-hint`} class="small muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export type Explained = Record<string, [label: string, sentence: string]>;

export function Choices(
  props: Pick<FieldProps, 'name' | 'label' | 'value' | 'onChange'> & { of: Explained },
): VNode {
  return (
    <fieldset class="choices wide">
      <legend>{props.label}</legend>
      <div class="fields">
        {Object.entries(props.of).map(([value, [label, sentence]]) => (
          <label class="choice">
            <input
              type="radio"
              name={props.name}
              checked={value === props.value}
              onChange={() => props.onChange(value)}
            />
            <span>{label}</span>
            <span class="small muted">{sentence}</span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}

export function Checkbox(props: {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}): VNode {
  return (
    <label class="choice">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={({ currentTarget }) => props.onChange(currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}
