// The engines, guards, diagnostics and quick suite on each kernel. A boot is slow, so each kernel has only one.
import { describe } from 'vitest';
import { createVm, KERNELS } from '../../support/vm.ts';
import { testDiagnostics } from './cases/diagnostics.ts';
import { NULL_DELAY_US, testEngines } from './cases/engines.ts';
import { testGuards } from './cases/guards.ts';
import { testQuickSuite } from './cases/quick.ts';
import { testSystem } from './cases/system.ts';

describe.for(KERNELS)('Linux %s', (kernel) => {
  const vm = createVm({
    kernel,
    devices: ['nvme', 'nvme4k', 'spare', 'multipath', 'null', 'linear', 'crypt', 'md', 'lvm', 'nfs', 'smb', '9p'],
    // XFS needs 300 MiB. Emulation is much cheaper with one CPU.
    flags: ['--cpus', '1', '--size', '320M', '--delay-us', String(NULL_DELAY_US)],
  });
  describe('engines', () => testEngines(vm));
  describe('guards', () => testGuards(vm));
  describe('diagnostics', () => testDiagnostics(vm));
  describe('the quick suite', () => testQuickSuite(vm));
  describe('info', () => testSystem(vm));
});
