// Hosts start together, even if one is slow to log in.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { localHosts, words } from '../../support/local-hosts.ts';
import { DISK, needs } from '../../support/needs.ts';

needs(DISK);

it('a late host is waited for, and each has its own kept scratch and its row', async (context) => {
  const hosts = localHosts(context, { a: '', b: 'sleep 1' });
  const args = words('run . --pattern randread --size 2m --duration 0.3 --keep scratch --output report.json');
  const { code, stdout } = await hosts.cli(args);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^a +read .*\nb +read /m);
  expect(stdout).toContain('Start skew: ');
  // Findings about one machine do not apply to a total.
  expect(stdout).not.toContain('At depth 1');
  expect(hosts.files().toSorted()).toEqual(['report.json', 'scratch.a', 'scratch.b']);
  const { cluster } = JSON.parse(readFileSync(join(hosts.dir, 'report.json'), 'utf8'));
  expect(cluster.startSkewNs).toBeLessThan(900e6);
});
