import { dynamicConfigFile } from '../../temporal-config/dynamic-config';
import { readDeployFile } from '../support/deployment-files';

test("the cluster's dynamic config is the embedded server's (if not: npm run generate)", () => {
  expect(readDeployFile('dynamic-config.yaml')).toBe(dynamicConfigFile());
});
