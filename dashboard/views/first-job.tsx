import type { VNode } from 'preact';
import { Card } from '../components/page';
import { href, NEW_ID } from '../route';
import { session } from '../session';

const WORKER = `const { runWorker } = require('neverlost/sdk');

runWorker({
  handlers: { hello: (run) => \`Hello, \${run.payload.name}\` },
});`;

function jobCommand(url?: string): string {
  return `curl -X PUT ${url}/v1/jobs/first \\
  -H "Authorization: Bearer $NEVERLOST_API_KEY" \\
  -H 'Content-Type: application/json' \\
  -d '{"delay": "5s", "handler": "hello", "payload": {"name": "world"}}'`;
}

export function FirstJob(): VNode {
  return (
    <Card title="Run your first job">
      <ol class="entries">
        <li class="block">
          <h3>1. Start a worker</h3>
          <p class="muted">
            It runs your code, on your machines. Set <code>NEVERLOST_API_KEY</code> to your key and{' '}
            <code>NEVERLOST_GATEWAY</code> to the gateway's address, and run this with Node where neverlost is
            installed.
          </p>
          <pre>{WORKER}</pre>
        </li>
        <li class="block">
          <h3>2. Give it a job</h3>
          <pre>{jobCommand(session.value?.client.url)}</pre>
        </li>
        <li class="block">
          <h3>3. Watch it run</h3>
          <p class="muted">
            It shows under <a href={href(['jobs'])}>Jobs</a>. For work that recurs,{' '}
            <a href={href(['schedules', NEW_ID])}>make a schedule</a>.
          </p>
        </li>
      </ol>
    </Card>
  );
}
