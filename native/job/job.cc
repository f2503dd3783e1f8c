#include "job/job.h"

#include <sys/resource.h>
#include <sys/syscall.h>

#include "engines/calls.h"
#include "engines/io_uring.h"
#include "engines/libaio.h"
#include "engines/null.h"
#include "engines/posix_aio.h"
#include "engines/sync.h"
#include "engines/vectored.h"
#include "job/buffers.h"
#include "job/loop.h"
#include "job/pattern_source.h"
#include "os/linux/thread.h"
#include "sources/script_source.h"

namespace iodyno {
namespace {

// What a job's thread owns. Nothing else can free it, so a thread that hangs may be left behind.
class Worker {
 public:
  Worker(Job& job, Control& control, const std::vector<std::shared_ptr<Job>>& awaited)
      : job_(job),
        control_(control),
        awaited_(awaited),
        buffers_(job.places, job.spec.largest_block(), job.spec.memory),
        files_(job.spec, control.clock) {}

  void run() {
    const JobSpec& spec = job_.spec;
    const std::span<const Descriptor> files = files_.descriptors();
    switch (spec.engine) {
      case EngineKind::kUring:
        return run_on_uring();
      case EngineKind::kAio:
        return run_on(AioEngine(spec.depth, files, spec.tuning));
      case EngineKind::kSync:
        return run_on(SyncEngine(files));
      case EngineKind::kNull:
        return spec.depth == 1 ? run_on(NullEngine()) : run_on(QueuedNullEngine(spec.depth));
      case EngineKind::kPosixAio:
        return run_on<false>(PosixAioEngine(spec.depth, files));
      case EngineKind::kVectored:
        return run_on<false>(VectoredEngine(spec.depth, files));
      case EngineKind::kCalls:
        return run_on<false>(CallEngine(files, files_.mappings(), spec.tuning));
    }
  }

 private:
  void run_on_uring() {
    UringEngine engine(job_.spec.depth, files_.descriptors(), buffers_.groups(), job_.spec.tuning);
    job_.update([&](Outcome& outcome) { outcome.features = engine.features(); });
    run_on(engine);
    if (!control_.ask_for_helpers) return;
    try {
      std::vector<long> owners = engine.helper_owners();
      job_.update([&](Outcome& outcome) { outcome.helper_owners = std::move(owners); });
    } catch (const Failure&) {
      return;  // the measurement stands without the helpers' share
    }
  }

  // An engine whose own cost dwarfs the loop's is not worth a plain one.
  template <bool HasPlainLoop = true, class E>
  void run_on(E&& engine) {
    using Bare = std::remove_reference_t<E>;
    if (job_.spec.script) return drive(Loop<Bare, ScriptSource>(engine, job_, control_, files_));
    if constexpr (HasPlainLoop) {
      if (!needs_every_feature(job_.spec))
        return drive(Loop<Bare, PatternSource<false>>(engine, job_, control_, files_));
    }
    drive(Loop<Bare, PatternSource<true>>(engine, job_, control_, files_));
  }

  template <class AnyLoop>
  void drive(AnyLoop&& loop) {
    const uint64_t waited_before_ns = run_queue_wait_ns();
    job_.update([](Outcome& outcome) { outcome.ready = true; });
    job_.set_up.signal();
    control_.changed.signal();
    control_.start.await();
    for (const std::shared_ptr<Job>& other : awaited_) other->finished.await();
    try {
      loop.run();
    } catch (...) {
      buffers_.leak();
      throw;
    }
    const bool was_last = !job_.spec.background && control_.foreground_left.fetch_sub(1) == 1;
    if (was_last || job_.spec.ends_others) control_.stop_background.signal();
    const uint64_t waited_ns = std::max(run_queue_wait_ns(), waited_before_ns) - waited_before_ns;
    job_.update([waited_ns](Outcome& outcome) { outcome.core_wait_ns = waited_ns; });
    job_.finished.signal();
    control_.changed.signal();
    control_.release.await();
  }

  Job& job_;
  Control& control_;
  const std::vector<std::shared_ptr<Job>>& awaited_;
  Buffers buffers_;
  FileSet files_;
};

void take_place_on_the_machine(const JobSpec& spec, pid_t thread) {
  constexpr int kOfAThread = 1;
  prctl(PR_SET_TIMERSLACK, 1UL);  // by default each sleep may run 50 µs over
  if (!spec.cpus.empty()) pin_current_thread(spec.cpus);
  if (spec.nice) checked(setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + *spec.nice), "nice");
  if (spec.io_priority) checked(syscall(SYS_ioprio_set, kOfAThread, thread, *spec.io_priority), "ioprio_set");
}

}  // namespace

void Job::work(Control& control, const std::vector<std::shared_ptr<Job>>& awaited) {
  try {
    const auto thread = static_cast<pid_t>(syscall(SYS_gettid));
    update([thread](Outcome& outcome) { outcome.thread = thread; });
    take_place_on_the_machine(spec, thread);
    equip(*this);
    Worker(*this, control, awaited).run();
  } catch (const Failure& failure) {
    fail(failure, control);
  } catch (const std::bad_alloc&) {
    fail(Failure("allocate", ENOMEM), control);
  }
  // The last owner closes a file, which can block: that must not fall to Node's thread.
  for (Region& region : spec.regions) region.file.reset();
}

}  // namespace iodyno
