import { STATUS_CODES } from 'node:http';
import { OpenApiGeneratorV31, type ResponseConfig, type RouteConfig } from '@asteasolutions/zod-to-openapi';
import type { z } from 'zod';
import { problemSchema } from '../domain/api/problem';
import type { Route } from './route';

const SECURITY = { none: [], tenant: [{ tenantKey: [] }], admin: [{ adminKey: [] }] };
const KEYS = { tenantKey: "A tenant's key.", adminKey: 'The admin key.' };

function responseOf(description: string, type?: string, schema?: z.ZodType): ResponseConfig {
  return { description, content: type === undefined ? undefined : { [type]: schema ? { schema } : {} } };
}

function responsesOf(route: Route): RouteConfig['responses'] {
  const successes = Object.entries(route.responses).map(([status, content]) => {
    const description = STATUS_CODES[status] ?? '';
    if (content === null) return [status, responseOf(description)];
    if (typeof content === 'string') return [status, responseOf(description, content)];
    return [status, responseOf(description, 'application/json', content)];
  });
  const problem = (text: string): ResponseConfig =>
    responseOf(text, 'application/problem+json', problemSchema);
  return {
    ...Object.fromEntries(successes),
    '4XX': problem('Refused, for the reason that `code` gives. A 429 has `Retry-After`.'),
    503: problem('Temporal is away. A write may have applied, and is safe to repeat after `Retry-After`.'),
  };
}

function operationOf(route: Route): RouteConfig {
  const { method, path, name, summary, auth, params, query, headers, body } = route;
  const [, version, resource = ''] = path.split('/');
  const content = body && {
    'application/json': { schema: route.describedBody ?? body, example: route.exampleBody },
  };
  return {
    ...{ method, path, summary, operationId: name },
    tags: [version === 'v1' ? resource : 'server'],
    security: SECURITY[auth],
    request: {
      params: params as z.ZodObject | undefined,
      query: query as z.ZodObject | undefined,
      headers: headers as z.ZodObject | undefined,
      body: content && { content, required: !body.safeParse({}).success },
    },
    responses: responsesOf(route),
  };
}

export function openApiOf(routes: Route[]): object {
  const generator = new OpenApiGeneratorV31([
    ...Object.entries(KEYS).map(([name, description]) => ({
      type: 'component' as const,
      componentType: 'securitySchemes' as const,
      name,
      component: { type: 'http' as const, scheme: 'bearer', description },
    })),
    ...routes.map((route) => ({ type: 'route' as const, route: operationOf(route) })),
  ]);
  return generator.generateDocument({
    openapi: '3.1.0',
    info: {
      title: 'neverlost',
      version: '1',
      description: 'Cron schedules and delayed jobs: late, never lost.',
    },
  });
}
