import { once } from 'node:events';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { CLI, cli, launch, rig } from '../../support/children.ts';
import { scratchDir } from '../../support/files.ts';
import { DISK, FAULTFS, need, needs, program } from '../../support/needs.ts';

const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 25 });
const startMonitor = (args, context) => launch([process.execPath, CLI, 'monitor', ...args], { context });

describe.concurrent('iodyno monitor', () => {
  needs(DISK);

  it.for(['SIGINT', 'SIGTERM'])('prints a line for each probe, and a summary on %s', async (signal, context) => {
    const dir = scratchDir(context);
    const { child, output, done } = startMonitor([dir], context);
    await until(() => /read: \d.*sync \d|sync \d.*read: \d/s.test(output.stdout.split('\n\n')[1] ?? ''));
    child.kill(signal);
    const { code, stdout, stderr } = await done;
    expect({ code, stderr, left: readdirSync(dir) }).toEqual({ code: 0, stderr: '', left: [] });
    expect(stdout).toMatch(/^\d\d:\d\d:\d\d {2}read: [\d.,]+ .?s$/m);
    expect(stdout).toMatch(/^--- \d+ probes in .* ---\nworkload .* max\nread +read .*\nwrite +write .*\nwrite +sync /m);
  });

  it('takes a config file and flags, and prints lines of JSON', async (context) => {
    const dir = scratchDir(context);
    const config = join(dir, 'monitor.json');
    writeFileSync(config, JSON.stringify({ target: dir, stallAfter: '1m', blockSize: '8k' }));
    const { child, output, done } = startMonitor(['--config', config, '--rate-iops', '50', '--json'], context);
    await until(() => output.stdout.includes('"probe"'));
    child.kill();
    const lines = (await done).stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect([...new Set(lines.map(({ kind }) => kind))]).toEqual(['plan', 'probe', 'summary']);
    expect(lines[0].workloads[1].settings).toMatchObject({ blockSize: 8192, rate: { iops: 50 } });
    const printed = lines.reduce((sum, line) => sum + (line.kind === 'probe' ? (line.read?.ios ?? 0) : 0), 0);
    expect(lines.at(-1).workloads[0].read.ios).toBe(printed);
  });

  it('explains a port that is in use, a bad address and a missing target', async (context) => {
    const dir = scratchDir(context);
    const server = createServer().listen(0, '127.0.0.1');
    context.onTestFinished(() => void server.close());
    await once(server, 'listening');
    const { port } = server.address();
    for (const [message, ...args] of [
      [`Port ${port} of 127.0.0.1 is in use. Give --listen another port`, dir, '--listen', String(port)],
      ["--listen is '70000'. Give a port", dir, '--listen', '70000'],
      ['missing does not exist', join(dir, 'missing')],
    ]) {
      const { code, stdout, stderr } = await cli(['monitor', ...args], { context });
      expect({ code, stdout, stderr }).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
    }
  });

  it('shows a stall to a real Prometheus while the I/O hangs', async (context) => {
    need(context, FAULTFS, program('prometheus'));
    const dir = scratchDir(context);
    const script = 'exec "$0" "$1" monitor "$RIG_DIR" --listen 0 --size 1m --rate-iops 10 --stall-after 500ms';
    const command = [...rig('with-faultfs'), 'sh', '-c', script, process.execPath, CLI];
    const probe = launch(command, { env: { SWITCHES: dir }, context });
    const [address] = await until(() => /127\.0\.0\.1:\d+/.exec(probe.output.stderr));

    const scraping = { job_name: 'disk', scrape_interval: '200ms', static_configs: [{ targets: [address] }] };
    writeFileSync(join(dir, 'prometheus.yml'), JSON.stringify({ scrape_configs: [scraping] }));
    const flags = [
      '--storage.tsdb.path=data',
      '--web.listen-address=127.0.0.1:0',
      '--scrape.discovery-reload-interval=100ms',
    ];
    const prometheus = launch(['prometheus', '--config.file=prometheus.yml', ...flags], { cwd: dir, context });
    const [, api] = await until(() => /"Listening on".* address=(127\.0\.0\.1:\d+)/.exec(prometheus.output.stderr));
    await until(() => prometheus.output.stderr.includes('Server is ready'));
    const query = async (text) => {
      const response = await fetch(`http://${api}/api/v1/query?query=${encodeURIComponent(text)}`);
      return Number((await response.json()).data.result[0]?.value[1]);
    };

    await until(async () => (await query('iodyno_monitor_ios_total{op="sync"}')) > 0);
    writeFileSync(join(dir, 'fsync.hang'), '');
    await until(async () => (await query('iodyno_monitor_oldest_io_age_seconds{workload="write"}')) > 1);
    expect(await query('iodyno_monitor_stalled{workload="write"}')).toBe(1);
    rmSync(join(dir, 'fsync.hang'));
    await until(async () => (await query('iodyno_monitor_stalled{workload="write"}')) === 0);
    expect(await query('histogram_quantile(1, iodyno_monitor_latency_seconds_bucket{op="sync"})')).toBeGreaterThan(1);
    expect(await query('min_over_time(up[1m])')).toBe(1);
    expect(probe.output.stdout).toMatch(/STALL {2}write: a sync has taken/);

    for (const { child } of [probe, prometheus]) child.kill();
    await Promise.all([probe.done, prometheus.done]);
  });
});
