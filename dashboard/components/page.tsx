import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import logo from '../icon.svg';
import { href } from '../route';
import { Icon } from './icon';
import type { Tone } from './state';

interface Parent {
  children?: ComponentChildren;
}

export function Brand(): VNode {
  return (
    <div class="brand">
      <img src={logo} alt="" width="24" height="24" />
      neverlost
    </div>
  );
}

interface HeadingProps extends Parent {
  title: string;
  parent?: [label: string, path: string[]];
  badge?: VNode;
  about?: ComponentChildren;
}

/** Names the view, in the tab's title too. Its children are the view's actions. */
export function Heading({ title, parent, badge, about, children }: HeadingProps): VNode {
  useEffect(() => void (document.title = `${title} · neverlost`), [title]);
  return (
    <div class="heading">
      <div>
        {parent && (
          <p class="small muted">
            <a href={href(parent[1])}>{parent[0]}</a> /
          </p>
        )}
        <div class="row">
          <h1>{title}</h1>
          {badge}
        </div>
        {about && <p class="muted">{about}</p>}
      </div>
      {children && <div class="row">{children}</div>}
    </div>
  );
}

export function Card({
  title,
  aside,
  children,
}: Parent & { title: string; aside?: ComponentChildren }): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <div class="small muted">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

export function Notice({ tone, isAlert, children }: Parent & { tone: Tone; isAlert?: boolean }): VNode {
  return (
    <div class={`notice ${tone}`} role={isAlert ? 'alert' : undefined}>
      <Icon name={tone === 'bad' || tone === 'warn' ? 'bang' : tone === 'good' ? 'check' : 'clock'} />
      <div>{children}</div>
    </div>
  );
}

/** A list of terms, without those that have no value. */
export function Facts(props: { of: Record<string, ComponentChildren>; isLarge?: boolean }): VNode {
  return (
    <dl class={props.isLarge ? 'card figures' : 'facts padded'}>
      {Object.entries(props.of)
        .filter(([, value]) => value)
        .map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Json({ title, value }: { title: string; value: unknown }): VNode | null {
  if (value === undefined) return null;
  return (
    <Card title={title}>
      <pre>{JSON.stringify(value, null, 2)}</pre>
    </Card>
  );
}
