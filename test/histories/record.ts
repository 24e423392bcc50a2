// `npm run histories` takes a private stack through each scene, and writes the histories that it leaves.
// Once a release is out, its histories stand for workflows that are still open: keep them, and add new ones.
import { Stack } from '../support/stack';
import { SCENES } from './scenes';
import { Studio } from './studio';

async function record(): Promise<void> {
  const stack = await Stack.start({ env: { NEVERLOST_WEBHOOK_ALLOW: '127.0.0.1/32' } });
  try {
    const studio = await Studio.open(stack);
    await Promise.all(SCENES.map((scene) => scene(studio)));
    await studio.close();
  } finally {
    await stack.close();
  }
}

record().then(
  () => process.exit(),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
