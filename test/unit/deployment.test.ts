import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dynamicConfigFile } from '../../temporal-config/dynamic-config';

const read = (name: string) => readFileSync(join(__dirname, '../../temporal-config/deploy', name), 'utf8');

test("the cluster's dynamic config is the embedded server's (if not: npm run generate)", () => {
  expect(read('dynamic-config.yaml')).toBe(dynamicConfigFile());
});
