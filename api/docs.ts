import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { openApiOf } from './openapi';
import { notFound } from './problem';
import { type Route, route } from './route';

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>neverlost API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/docs/swagger-ui.css">
<main id="docs"></main>
<script src="/docs/swagger-ui-bundle.js"></script>
<script src="/docs/start.js"></script>
</html>`;

const START = "SwaggerUIBundle({ url: '/openapi.json', dom_id: '#docs', validatorUrl: null });";

/** The browser then refuses any request to another host. */
const POLICY =
  "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

function packaged(name: string): () => Promise<Buffer> {
  return () => readFile(require.resolve(`swagger-ui-dist/${name}`));
}

const FILES = new Map<string, [type: string, read: () => Promise<Buffer> | string]>([
  ['swagger-ui.css', ['text/css', packaged('swagger-ui.css')]],
  ['swagger-ui-bundle.js', ['text/javascript', packaged('swagger-ui-bundle.js')]],
  ['start.js', ['text/javascript', () => START]],
]);

/** The routes that describe the whole table, themselves included. */
export function docsRoutes(table: () => Route[]): Route[] {
  let document: object | undefined;
  return [
    route({
      method: 'get',
      path: '/openapi.json',
      auth: 'none',
      name: 'getOpenApi',
      summary: 'This API in OpenAPI 3.1',
      responses: { 200: 'application/json' },
      handle: () => ({ body: (document ??= openApiOf(table())) }),
    }),
    route({
      method: 'get',
      path: '/docs',
      auth: 'none',
      name: 'getDocs',
      summary: 'This API as a page on which to try it',
      responses: { 200: 'text/html' },
      handle: () => ({
        body: PAGE,
        headers: { 'Content-Type': 'text/html', 'Content-Security-Policy': POLICY },
      }),
    }),
    route({
      method: 'get',
      path: '/docs/{file}',
      auth: 'none',
      name: 'getDocsFile',
      summary: 'A script or style of that page',
      params: z.object({ file: z.string() }),
      responses: { 200: 'text/*' },
      async handle({ params: { file } }) {
        const [type, read] = FILES.get(file) ?? [];
        if (!type || !read) throw notFound('file', file);
        return { body: await read(), headers: { 'Content-Type': type, 'Cache-Control': 'max-age=3600' } };
      },
    }),
  ];
}
