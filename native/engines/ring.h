#pragma once

// An io_uring, with two implementations of the same methods, which return -errno as the kernel does:
//
//   Ring(entries, params)       throws Failure
//   next_entry()                room for one submission; the caller never has more than `entries` in flight
//   enter(min, timeout)         submits, runs deferred completions, and waits until that many are ready
//   ready(), completion(i), consume(n)
//   register_files, register_buffers, register_self, unregister_all
#if IODYNO_LIBURING
#include "engines/ring_liburing.h"
#else
#include "engines/ring_kernel.h"
#endif
