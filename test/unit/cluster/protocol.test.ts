// The wire format, clock synchronisation, and the parsing of srun's output.
import * as fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { ClockOffset } from '../../../src/cluster/clock.ts';
import { slurm } from '../../../src/cluster/launchers/slurm.ts';
import { readVia } from '../../../src/cluster/via.ts';
import { Decoder, encode } from '../../../src/cluster/wire.ts';

const encodeLines = (message) => encode(message).trimEnd().split('\n');

it('any message gets through noise, in ASCII lines that Slurm leaves whole', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary', size: 'large' }),
    fc.nat(3000).map((n) => '"\\'.repeat(n)),
  );
  const messages = fc.array(fc.record({ text, more: fc.jsonValue() }), { maxLength: 4 });
  const property = fc.property(messages, fc.string(), (sent, noise) => {
    const lines = sent.flatMap(encodeLines);
    for (const line of lines) expect(line).toMatch(/^[ -~]{1,1010}$/);
    const decoder = new Decoder();
    const decoded = lines.flatMap((line) => [decoder.read(noise), decoder.read(`${noise}${line}\r`)]);
    expect(decoded.flatMap(({ message }) => message ?? [])).toEqual(JSON.parse(JSON.stringify(sent)));
  });
  fc.assert(property, { seed: 9, numRuns: 150 });
});

it('a long message that lacks a line is never decoded', () => {
  const lines = encodeLines({ counts: Array.from({ length: 1000 }, (_, i) => i) });
  for (const missing of lines.keys()) {
    const decoder = new Decoder();
    expect(lines.toSpliced(missing, 1).map((line) => decoder.read(line).kind)).not.toContain('message');
  }
});

it("a worker's clock is known within the stated error, whatever the delays and the drift", () => {
  const delay = fc.integer({ min: 0, max: 50e6 });
  const trips = fc.array(fc.tuple(delay, delay, fc.integer({ min: 0, max: 2e9 })), { minLength: 1 });
  const property = fc.property(fc.integer(), fc.integer({ min: -50, max: 50 }), trips, (aheadMs, ppm, all) => {
    const offsetAt = (ns) => aheadMs * 1e3 + ns * ppm * 1e-6;
    const clock = new ClockOffset();
    let ns = 0;
    for (const [out, back, pause] of all) {
      clock.add(ns, ns + out + offsetAt(ns + out), ns + out + back);
      ns += out + back + pause + 50e6;
    }
    return Math.abs(clock.offsetNs - offsetAt(ns)) <= clock.errorAt(ns) + 1;
  });
  fc.assert(property, { seed: 9, numRuns: 500 });
});

describe("srun's output", () => {
  function eventsAfter(via, lines) {
    const calls = ['onHosts', 'onLine', 'onWorkerExit', 'onCancelCommand', 'onUnreachable'];
    const events = Object.fromEntries(calls.map((name) => [name, vi.fn()]));
    const read = slurm.launches(readVia({ launcher: 'slurm', ...via }).via)[0].attach(events);
    for (const line of lines) read(line);
    return events;
  }

  it('is routed by node', () => {
    const events = eventsAfter({ nodes: 11 }, [
      ' 3: iodyno-node n04 in 7.0 of n[01-11]',
      ' 3: hello',
      'srun: error: n[01,11]: tasks 0,10: Killed',
    ]);
    expect(events.onHosts.mock.calls[0][0]).toHaveLength(11);
    expect(events.onLine.mock.calls).toEqual([['n04', 'hello']]);
    expect(events.onWorkerExit.mock.calls.map(([node]) => node)).toEqual(['n01', 'n11']);
  });

  it('leaves out no node when their list is too long for a line', () => {
    const announce = (task) => `${task}: iodyno-node n${task} in 7.0 of ${'n1,'.repeat(340)}`;
    const events = eventsAfter({ nodes: 3 }, [announce(1), '1: early', announce(0), announce(2)]);
    expect(events.onHosts.mock.calls).toEqual([[['n0', 'n1', 'n2']]]);
    expect(events.onLine.mock.calls).toEqual([['n1', 'early']]);
  });

  it("reaches a node even if it overtakes that node's announcement", () => {
    const events = eventsAfter({ nodes: 2 }, ['1: iodyno: not found', '1: iodyno-node n1 in 7.0 of n[0-1]']);
    expect(events.onLine.mock.calls).toContainEqual(['n1', 'iodyno: not found']);
  });

  it("leads to a step without the nodes that it could not reach, or the user's excluded ones", () => {
    const events = eventsAfter({ nodes: 3, srunOptions: ['--exclude=old'] }, [
      'srun: error: Task launch for StepId=7.0 failed on node n2: Communication connection failure',
      'srun: error: Application launch failed: Communication connection failure',
    ]);
    const [{ argv }, unreachable] = events.onUnreachable.mock.calls[0];
    expect(argv).toEqual(expect.arrayContaining(['--exclude=old,n2', '--nodes=2']));
    expect([...unreachable.keys()]).toEqual(['n2']);
  });
});
