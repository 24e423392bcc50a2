import type { VNode } from 'preact';

/** Drawn inside a ring. No two states share a shape, so none depends on its colour. */
const RINGED = {
  check: 'm5.3 8.2 1.9 1.9 3.5-4',
  cross: 'm5.8 5.8 4.4 4.4m0-4.4-4.4 4.4',
  bang: 'M8 4.8v3.7M8 11.1v.1',
  skip: 'm5.2 5.7 2.2 2.3-2.2 2.3m3.6-4.6L11 8l-2.2 2.3',
  dash: 'M5.3 8h5.4',
  clock: 'M8 4.6V8l2.2 1.4',
  dots: 'M5 8h.1M8 8h.1M11 8h.1',
  play: 'M6.6 5.6v4.8L10.4 8z',
  pause: 'M6.5 5.8v4.4m3-4.4v4.4',
  stop: 'M6.2 6.2h3.6v3.6H6.2z',
};

const PLAIN = {
  again: 'M13.5 8a5.5 5.5 0 1 1-1.8-4.1L13.5 5.5m0-3.2v3.2h-3.2',
  grid: 'M2.5 2.5h4v5h-4zm7 0h4v3h-4zm-7 8h4v3h-4zm7-2h4v5h-4z',
  calendar: 'M2.5 3.5h11v10h-11zm0 3.3h11M5.3 2v2.5M10.7 2v2.5',
  pulse: 'M1.5 8h3l2-5 3 10 2-5h3',
  bolt: 'M9 1.5 3 9h4.5L7 14.5 13 7H8.5z',
  bell: 'M4 6.5a4 4 0 0 1 8 0c0 3.5 1.5 5 1.5 5h-11S4 10 4 6.5M6.7 14h2.6',
  plus: 'M8 3.5v9M3.5 8h9',
};

export type IconName = keyof typeof RINGED | keyof typeof PLAIN;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      {name in RINGED && <circle cx="8" cy="8" r="6.8" stroke-width="1.3" />}
      <path d={{ ...RINGED, ...PLAIN }[name]} />
    </svg>
  );
}
