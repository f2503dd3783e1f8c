// The engines, guards, diagnostics and quick suite on each kernel. A boot is slow, so each kernel has only one.
import { describe } from 'vitest';
import { createVms, KERNELS } from '../../support/vm.ts';
import { testDiagnostics } from './cases/diagnostics.ts';
import { NULL_DELAY_US, testEngines } from './cases/engines.ts';
import { testGuards } from './cases/guards.ts';
import { testQuickSuite } from './cases/quick.ts';
import { testSystem } from './cases/system.ts';

const vms = createVms(KERNELS, {
  devices: ['nvme', 'nvme4k', 'spare', 'multipath', 'null', 'linear', 'crypt', 'md', 'lvm', 'nfs', 'smb', '9p'],
  // XFS needs 300 MiB. With one CPU each, the guests can share the host.
  flags: ['--cpus', '1', '--size', '320M', '--delay-us', String(NULL_DELAY_US)],
});

describe.for(vms.map((vm) => [vm.kernel, vm]))('Linux %s', ([, vm]) => {
  describe('engines', () => testEngines(vm));
  describe('guards', () => testGuards(vm));
  describe('diagnostics', () => testDiagnostics(vm));
  describe('the quick suite', () => testQuickSuite(vm));
  describe('info', () => testSystem(vm));
});
