import { Fragment, type VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { toast } from './action';
import { Icon, type IconName } from './components/icon';
import { Brand, Heading, Notice } from './components/page';
import { EditSchedule, NewSchedule } from './editor/editor';
import { READER_ZONE } from './format';
import { outages } from './live';
import { href, NEW_ID, type Route, route } from './route';
import { signOut } from './session';
import { useStore } from './store';
import { Alerts } from './views/alerts';
import { Overview } from './views/overview';
import { RunView } from './views/run';
import { Jobs, Runs } from './views/runs';
import { ScheduleView } from './views/schedule';
import { Schedules } from './views/schedules';

const SECTIONS: Array<[path: string, label: string, icon: IconName]> = [
  ['', 'Overview', 'grid'],
  ['schedules', 'Schedules', 'calendar'],
  ['runs', 'Runs', 'pulse'],
  ['jobs', 'Jobs', 'bolt'],
  ['alerts', 'Alerts', 'bell'],
];

function viewOf({ path: [section = '', id, part], query }: Route): VNode {
  if (section === '') return <Overview />;
  if (section === 'schedules') {
    if (id === undefined) return <Schedules query={query} />;
    if (id === NEW_ID) return <NewSchedule />;
    return part === 'edit' ? <EditSchedule id={id} /> : <ScheduleView id={id} query={query} />;
  }
  if (section === 'runs') return id ? <RunView id={id} from="runs" /> : <Runs query={query} />;
  if (section === 'jobs') return id ? <RunView id={id} from="jobs" /> : <Jobs query={query} />;
  if (section === 'alerts') return <Alerts query={query} />;
  return <Heading title="No such page" about={<a href={href([])}>Go to the overview</a>} />;
}

function Outage(): VNode | null {
  if (useStore(outages) === 0) return null;
  return (
    <Notice tone="warn" isAlert>
      <strong>The API is not answering.</strong> What is shown may be out of date. This page keeps trying.
    </Notice>
  );
}

function Toast(): VNode {
  return (
    <div class="toast" role="status">
      {useStore(toast) || null}
    </div>
  );
}

export function Shell({ tenantId }: { tenantId: string }): VNode {
  const current = useStore(route);
  const place = current.path.join('/');
  const main = useRef<HTMLElement>(null);
  const firstPlace = useRef<string | undefined>(place);
  useEffect(() => {
    // A new view is read from its top, as a new page would be.
    if (firstPlace.current === place) return;
    firstPlace.current = undefined;
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);

  return (
    <div class="shell">
      <header class="side">
        <button class="skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <Brand />
        <nav aria-label="Sections">
          {SECTIONS.map(([path, label, icon]) => (
            <a href={href([path])} aria-current={path === (current.path[0] ?? '') ? 'page' : undefined}>
              <Icon name={icon} />
              {label}
            </a>
          ))}
        </nav>
        <div class="account">
          <strong>{tenantId}</strong>
          <span class="zone small muted">Times in {READER_ZONE}</span>
          <button class="plain small" onClick={signOut}>
            Sign out
          </button>
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        <Outage />
        <Fragment key={place}>{viewOf(current)}</Fragment>
        <Toast />
      </main>
    </div>
  );
}
