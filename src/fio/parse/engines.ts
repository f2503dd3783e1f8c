import { type ValueType, word } from './value-types.js';

export const ENGINES = {
  psync: 'pread and pwrite',
  sync: 'read and write, after lseek',
  vsync: 'readv and writev, with neighbouring I/Os joined',
  pvsync: 'preadv and pwritev',
  pvsync2: 'preadv2 and pwritev2',
  libaio: "Linux's native asynchronous I/O",
  io_uring: "Linux's submission and completion rings",
  posixaio: 'aio_read and aio_write',
  mmap: 'copies to and from a mapping of the file',
  null: 'no I/O, to measure the harness',
  falloc: 'fallocate in place of each I/O',
  ftruncate: 'ftruncate in place of each write',
  filecreate: 'creates each file',
  filestat: 'looks up each file',
  filedelete: 'deletes each file',
  dircreate: 'creates each folder',
  dirstat: 'looks up each folder',
  dirdelete: 'deletes each folder',
} as const;

export type FioEngine = keyof typeof ENGINES;

const OTHER_ENGINES =
  'cpuio cpp_null net netsplice splice exec nfs e4defrag mtd sg io_uring_cmd http external nbd rdma rados rbd gfapi ' +
  'gfapi_async libhdfs libpmem dev-dax pmemblk ime_psync ime_psyncv ime_aio libiscsi libcufile dfs xnvme libblkio ' +
  'libzbc solarisaio windowsaio librpma_apm_client librpma_apm_server librpma_gpspm_client librpma_gpspm_server';

export const engine: ValueType<FioEngine> = word(Object.keys(ENGINES) as FioEngine[], {
  aliases: { aio: 'libaio', linuxaio: 'libaio' },
  refuse: (name) =>
    (OTHER_ENGINES.split(' ').includes(name) || /[:/]|\.so$/.test(name)) && 'That engine is out of scope',
});
