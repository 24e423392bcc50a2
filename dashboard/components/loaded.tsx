import type { ComponentChildren, VNode } from 'preact';
import { isApiError } from '../../sdk/client';
import type { Live } from '../live';
import { isOutage } from '../session';
import { Heading } from './page';

export function Loaded<Data>(props: {
  live: Live<Data>;
  children: (data: Data) => ComponentChildren;
}): VNode {
  const { data, error } = props.live;
  if (data !== undefined) return <>{props.children(data)}</>;
  if (!error || isOutage(error))
    return (
      <p class="empty" aria-busy="true">
        {error ? 'Waiting for the API…' : 'Loading…'}
      </p>
    );
  return (
    <p class="empty" role="alert">
      {error.message}
    </p>
  );
}

/** The view of a thing that has not been read, or does not exist. */
export function Unread(props: { title: string; live: Live<unknown>; ifMissing: ComponentChildren }): VNode {
  return (
    <>
      <Heading title={props.title} />
      <div class="card">
        {isApiError(props.live.error, 'not_found') ? (
          <p class="empty">{props.ifMissing}</p>
        ) : (
          <Loaded live={props.live}>{() => null}</Loaded>
        )}
      </div>
    </>
  );
}
