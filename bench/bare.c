// A minimal loop that still times every I/O: the baseline for iodyno's loop.
// Usage: bare ENGINE FILE SIZE BLOCK DEPTH BATCH DIRECT RANDOM WRITE SECONDS
// It has no limits, intervals or retries, and writes the same buffer over and over.
#define _GNU_SOURCE
#include <fcntl.h>
#include <liburing.h>
#include <linux/aio_abi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MAX_DEPTH = 256 };

static uint64_t histogram[8192], started[MAX_DEPTH];
static uint64_t blocks, block, ios, total_ticks, deadline, cursor;
static unsigned depth, batch, idle[MAX_DEPTH], idle_count;
static int fd, is_random, is_write;
static char* buffers;

static double seconds_on(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static uint64_t ticks(void) {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  return (uint64_t)(seconds_on(CLOCK_MONOTONIC) * 1e9);
#endif
}

static void require(int holds, const char* what) {
  if (holds) return;
  perror(what);
  exit(1);
}

static uint64_t next_offset(void) {
  if (!is_random) return (cursor = cursor + 1 == blocks ? 0 : cursor + 1) * block;
  cursor = cursor * 6364136223846793005 + 1442695040888963407;
  return (uint64_t)(((__uint128_t)cursor * blocks) >> 64) * block;
}

static void record(uint64_t elapsed) {
  const unsigned shift = 56 - __builtin_clzll(elapsed | 128);
  ++histogram[(shift << 7) + (elapsed >> shift)];
  total_ticks += elapsed;
  ++ios;
}

static void run_one_at_a_time(int really) {
  for (uint64_t now = 0; now < deadline;) {
    const volatile uint64_t offset = next_offset();
    const uint64_t before = ticks();
    if (really)
      require(syscall(is_write ? SYS_pwrite64 : SYS_pread64, fd, buffers, block, offset) == (long)block, "I/O");
    now = ticks();
    record(now - before);
  }
}

static void stamp(unsigned count) {
  const uint64_t now = ticks();
  for (unsigned i = 0; i < count; ++i) started[idle[idle_count + i]] = now;
}

static void complete(unsigned slot, int64_t result, uint64_t now) {
  require(result == (int64_t)block, "I/O");
  record(now - started[slot]);
  idle[idle_count++] = slot;
}

static void run_uring(void) {
  struct io_uring ring;
  const struct iovec all = {buffers, block * depth};
  if (io_uring_queue_init(depth, &ring, IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN) < 0) {
    require(io_uring_queue_init(depth, &ring, 0) == 0, "io_uring");
  }
  require(io_uring_register_files(&ring, &fd, 1) == 0, "register files");
  const int fixed = io_uring_register_buffers(&ring, &all, 1) == 0;
  const int opcode =
      is_write ? (fixed ? IORING_OP_WRITE_FIXED : IORING_OP_WRITE) : (fixed ? IORING_OP_READ_FIXED : IORING_OP_READ);
  io_uring_register_ring_fd(&ring);
  for (uint64_t now = 0; now < deadline;) {
    unsigned count = 0;
    for (; count < batch && idle_count > 0; ++count) {
      const unsigned slot = idle[--idle_count];
      struct io_uring_sqe* entry = io_uring_get_sqe(&ring);
      io_uring_prep_rw(opcode, entry, 0, buffers + slot * block, block, next_offset());
      entry->flags = IOSQE_FIXED_FILE;
      entry->user_data = slot;
    }
    stamp(count);
    idle_count > 0 ? io_uring_submit_and_get_events(&ring) : io_uring_submit_and_wait(&ring, 1);
    now = ticks();
    unsigned head, seen = 0;
    struct io_uring_cqe* completion;
    io_uring_for_each_cqe(&ring, head, completion) {
      complete(completion->user_data, completion->res, now);
      ++seen;
    }
    io_uring_cq_advance(&ring, seen);
  }
}

static void run_aio(void) {
  static struct iocb requests[MAX_DEPTH], *pointers[MAX_DEPTH];
  static struct io_event events[MAX_DEPTH];
  aio_context_t context = 0;
  require(syscall(SYS_io_setup, depth, &context) == 0, "io_setup");
  for (uint64_t now = 0; now < deadline;) {
    long count = 0;
    for (; count < batch && idle_count > 0; ++count) {
      const unsigned slot = idle[--idle_count];
      requests[count] = (struct iocb){.aio_data = slot,
                                      .aio_lio_opcode = is_write ? IOCB_CMD_PWRITE : IOCB_CMD_PREAD,
                                      .aio_fildes = fd,
                                      .aio_buf = (uint64_t)(buffers + slot * block),
                                      .aio_nbytes = block,
                                      .aio_offset = (int64_t)next_offset()};
      pointers[count] = &requests[count];
    }
    stamp(count);
    require(count == 0 || syscall(SYS_io_submit, context, count, pointers) == count, "io_submit");
    const long seen = syscall(SYS_io_getevents, context, idle_count > 0 ? 0L : 1L, (long)depth, events, NULL);
    now = ticks();
    for (long i = 0; i < seen; ++i) complete(events[i].data, events[i].res, now);
  }
}

int main(int count, char** arguments) {
  require(count == 11, "usage");
  const char* engine = arguments[1];
  block = atoll(arguments[4]);
  blocks = atoll(arguments[3]) / block;
  depth = atoi(arguments[5]);
  batch = atoi(arguments[6]);
  is_random = atoi(arguments[8]);
  is_write = atoi(arguments[9]);
  fd = open(arguments[2], (is_write ? O_RDWR : O_RDONLY) | (atoi(arguments[7]) ? O_DIRECT : 0));
  require(fd >= 0 && depth <= MAX_DEPTH && posix_memalign((void**)&buffers, 2 << 20, block * depth) == 0, "set-up");
  madvise(buffers, block * depth, MADV_HUGEPAGE);
  for (uint64_t i = 0; i < block * depth; ++i) buffers[i] = (char)random();
  while (idle_count < depth) idle[idle_count] = idle_count, ++idle_count;

  const double calibrating_since = seconds_on(CLOCK_MONOTONIC);
  const uint64_t first_tick = ticks();
  usleep(20000);
  const double ticks_per_second = (double)(ticks() - first_tick) / (seconds_on(CLOCK_MONOTONIC) - calibrating_since);
  const double wall = seconds_on(CLOCK_MONOTONIC);
  const double cpu = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  deadline = ticks() + (uint64_t)(atof(arguments[10]) * ticks_per_second);

  if (strcmp(engine, "io_uring") == 0) {
    run_uring();
  } else if (strcmp(engine, "libaio") == 0) {
    run_aio();
  } else {
    run_one_at_a_time(strcmp(engine, "sync") == 0);
  }

  uint64_t recorded = 0;
  for (unsigned i = 0; i < 8192; ++i) recorded += histogram[i];
  printf("{\"iops\":%f,\"cpuNsPerIo\":%f,\"meanNs\":%f}\n", (double)recorded / (seconds_on(CLOCK_MONOTONIC) - wall),
         (seconds_on(CLOCK_PROCESS_CPUTIME_ID) - cpu) * 1e9 / (double)ios,
         (double)total_ticks / ticks_per_second * 1e9 / (double)ios);
  return 0;
}
