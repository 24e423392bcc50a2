import { Store } from './store';

/** In place of an id, for a thing yet to be made. No name starts with a tilde, so it hides none. */
export const NEW_ID = '~new';

export type Query = Record<string, string | undefined>;

export interface Route {
  path: string[];
  query: Query;
}

/** Views live in the fragment, so that none can collide with a path of the API. */
function currentRoute(): Route {
  const [path = '', ...search] = location.hash.slice(1).split('?');
  const parameters = [...new URLSearchParams(search.join('?'))].filter(([, value]) => value !== '');
  return {
    // An id needs no escape, but some programs encode its colons and tildes.
    path: path
      .replace(/%(3A|7E)/gi, decodeURIComponent)
      .split('/')
      .filter(Boolean),
    query: Object.fromEntries(parameters),
  };
}

export const route = new Store(currentRoute());
addEventListener('hashchange', () => route.set(currentRoute()));

export function href(path: string[], query: Query = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `#/${path.join('/')}${given.length > 0 ? `?${new URLSearchParams(given)}` : ''}`;
}

export function go(path: string[]): void {
  location.hash = href(path);
}

/** A cursor belongs to the filters that it came from, so it goes. Typing leaves no trail for the Back button. */
export function filterBy(change: Query): void {
  const { path, query } = route.value;
  location.replace(href(path, { ...query, ...change, cursor: undefined }));
}
