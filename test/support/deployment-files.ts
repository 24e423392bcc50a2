import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';

export function deployPath(name: string): string {
  return join(__dirname, '../../temporal-config/deploy', name);
}

export function readDeployFile(name: string): string {
  return readFileSync(deployPath(name), 'utf8');
}

export function alertRules(): { alert: string; expr: string }[] {
  return parse(readDeployFile('alerts.yaml')).groups.flatMap((group: any) => group.rules);
}

export function dashboardQueries(): string[] {
  const { panels } = JSON.parse(readDeployFile('grafana-dashboard.json'));
  return panels.flatMap((panel: any) => panel.targets.map((target: any) => target.expr));
}
