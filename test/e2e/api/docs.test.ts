import { ROUTES } from '../../../api/routes';
import { caller } from '../../support/http';
import { sharedStack } from '../../support/shared';
import { answered } from './fixtures';

const anyone = () => caller(sharedStack().apiUrl);

test('OpenAPI describes every call under /v1, with its key and its answers', async () => {
  const { openapi, paths } = await answered(200, anyone().get('/openapi.json'));
  expect(openapi).toBe('3.1.0');
  for (const { path, method, name, auth, responses } of ROUTES.filter(({ auth }) => auth !== 'none')) {
    expect(paths[path][method]).toMatchObject({ operationId: name, security: [{ [`${auth}Key`]: [] }] });
    expect(Object.keys(paths[path][method].responses)).toEqual(
      expect.arrayContaining(Object.keys(responses)),
    );
  }
  expect(new Set(ROUTES.map(({ name }) => name)).size).toBe(ROUTES.length);
});

test('the docs page loads only what the API itself serves', async () => {
  const page = await anyone().get('/docs');
  expect(page.headers.get('content-security-policy')).toContain("default-src 'self'");
  const addresses = [...page.body.matchAll(/(?:src|href)="(?!data:)([^"]+)"/g)].map(([, address]) => address);
  expect(addresses).toHaveLength(3);
  for (const address of addresses) await answered(200, anyone().get(address));
  await answered(404, anyone().get('/docs/package.json'));
});
