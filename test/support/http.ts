export interface Answer {
  status: number;
  /** Parsed if it is JSON, else text. */
  body: any;
  headers: Headers;
}

type Call = (path: string, body?: unknown, headers?: Record<string, string>) => Promise<Answer>;
export type Caller = Record<'get' | 'put' | 'post' | 'patch' | 'delete', Call>;

/** Calls the API with a key, or with none. A string or a Buffer is sent as it is, any other body as JSON. */
export function caller(apiUrl: string, key?: string): Caller {
  const method =
    (name: string): Call =>
    async (path, body, headers) => {
      const sent = new Headers();
      if (key !== undefined) sent.set('authorization', `Bearer ${key}`);
      if (body !== undefined) sent.set('content-type', 'application/json');
      for (const [header, value] of Object.entries(headers ?? {})) sent.set(header, value);
      const response = await fetch(apiUrl + path, {
        method: name,
        headers: sent,
        body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
      });
      const text = await response.text();
      const isJson = text !== '' && response.headers.get('content-type')?.includes('json');
      return { status: response.status, body: isJson ? JSON.parse(text) : text, headers: response.headers };
    };
  return {
    get: method('GET'),
    put: method('PUT'),
    post: method('POST'),
    patch: method('PATCH'),
    delete: method('DELETE'),
  };
}
