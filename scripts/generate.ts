import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dynamicConfigFile } from '../temporal-config/dynamic-config';

writeFileSync(join(__dirname, '../temporal-config/deploy/dynamic-config.yaml'), dynamicConfigFile());
