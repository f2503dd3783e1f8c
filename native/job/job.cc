#include "job/job.h"

#include <sys/syscall.h>

#include "engines/io_uring.h"
#include "engines/libaio.h"
#include "engines/null.h"
#include "engines/sync.h"
#include "job/buffers.h"
#include "job/loop.h"
#include "system/thread.h"

namespace iodyno {
namespace {

// What a job's thread owns. Nothing else can free it, so a thread that hangs may be left behind.
class Worker {
 public:
  Worker(Job& job, Control& control, const std::vector<std::shared_ptr<Job>>& awaited)
      : job_(job), control_(control), awaited_(awaited), buffers_(job.places, job.spec.largest_block()) {
    // A description of its own gives each job its own flags and read-ahead, and no shared reference count.
    const int access = job.spec.does(kWrite) || job.spec.does(kTrim) ? O_RDWR : O_RDONLY;
    for (const Region& region : job.spec.regions) {
      if (region.file)
        files_.push_back(Descriptor::open(region.file->descriptor().path(), access | job.spec.open_flags));
    }
    if (job.spec.distribution == Distribution::kSequential) return;
    // Read-ahead would fetch blocks that nobody asked for.
    for (const Descriptor& file : files_) posix_fadvise(file.get(), 0, 0, POSIX_FADV_RANDOM);
  }

  void run() {
    const JobSpec& spec = job_.spec;
    switch (spec.engine) {
      case EngineKind::kUring:
        return run_on_uring();
      case EngineKind::kAio:
        return run_on(AioEngine(spec.depth, files_));
      case EngineKind::kSync:
        return run_on(SyncEngine(files_));
      case EngineKind::kNull:
        return spec.depth == 1 ? run_on(NullEngine<true>(1)) : run_on(NullEngine<false>(spec.depth));
    }
  }

 private:
  void run_on_uring() {
    UringEngine engine(job_.spec.depth, files_, buffers_.groups(), job_.spec.tuning);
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

  template <class E>
  void run_on(E&& engine) {
    using Bare = std::remove_reference_t<E>;
    if (needs_full_loop(job_.spec)) {
      drive(Loop<Bare, true>(engine, job_, control_, files_));
    } else {
      drive(Loop<Bare, false>(engine, job_, control_, files_));
    }
  }

  template <class AnyLoop>
  void drive(AnyLoop&& loop) {
    const uint64_t waited_before_ns = time_waited_for_a_core_ns();
    job_.update([](Outcome& outcome) { outcome.ready = true; });
    job_.set_up.signal();
    control_.changed.signal();
    control_.go.await();
    for (const std::shared_ptr<Job>& other : awaited_) other->finished.await();
    try {
      loop.run();
    } catch (...) {
      buffers_.leak();
      throw;
    }
    if (!job_.spec.background && control_.foreground_left.fetch_sub(1) == 1) control_.stop_background.signal();
    const uint64_t waited_ns = std::max(time_waited_for_a_core_ns(), waited_before_ns) - waited_before_ns;
    job_.update([waited_ns](Outcome& outcome) { outcome.core_wait_ns = waited_ns; });
    job_.finished.signal();
    control_.changed.signal();
    control_.release.await();
  }

  Job& job_;
  Control& control_;
  const std::vector<std::shared_ptr<Job>>& awaited_;
  Buffers buffers_;
  std::vector<Descriptor> files_;
};

}  // namespace

void Job::work(Control& control, const std::vector<std::shared_ptr<Job>>& awaited) {
  try {
    update([](Outcome& outcome) { outcome.thread = static_cast<pid_t>(syscall(SYS_gettid)); });
    prctl(PR_SET_TIMERSLACK, 1UL);  // by default each sleep may run 50 µs over
    if (spec.cpu) pin_this_thread(*spec.cpu);
    equip(*this);
    Worker(*this, control, awaited).run();
  } catch (const Failure& failure) {
    fail(failure, control);
  } catch (const std::bad_alloc&) {
    fail(Failure("allocate", ENOMEM), control);
  }
  // The last owner closes a file, which can block: that must not fall to Node's thread.
  for (Region& region : spec.regions) region.file.reset();
  set_up.signal();
  finished.signal();
  exited.signal();
  control.changed.signal();
}

}  // namespace iodyno
