import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { filterBy, route } from '../route';
import { Field, type FieldProps } from './field';

const TYPING_PAUSE_MS = 250;

/** A field whose value is the URL's parameter of the same name. Typed text gets there when the typing pauses. */
export function Filter(props: Omit<FieldProps, 'value' | 'onChange'>): VNode {
  const { name, options } = props;
  const applied = route.value.query[name] ?? '';
  const [text, setText] = useState(applied);
  useEffect(() => setText((typed) => (typed.trim() === applied ? typed : applied)), [applied]);
  useEffect(() => {
    if (text.trim() === applied) return;
    const { path } = route.value;
    const apply = (): void => void (`${route.value.path}` === `${path}` && filterBy({ [name]: text.trim() }));
    const timer = setTimeout(apply, options ? 0 : TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return <Field {...props} options={options && { '': 'Any', ...options }} value={text} onChange={setText} />;
}
