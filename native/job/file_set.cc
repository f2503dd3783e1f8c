#include "job/file_set.h"

#include <linux/stat.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <map>
#include <mutex>

#include "os/linux/facts.h"

namespace iodyno {
namespace {

constexpr mode_t kFileMode = 0644;
constexpr mode_t kFolderMode = 0755;

template <class Call>
void attempt(const char* name, uint32_t file, Call call) {
  if (retry_on_eintr(call) < 0) throw Failure(name, errno).in_file(file);
}

// One for each name, over all runs of the process.
std::shared_ptr<std::atomic<int>> lock_named(const std::string& name) {
  static std::mutex mutex;
  static auto* locks = new std::map<std::string, std::weak_ptr<std::atomic<int>>>();  // a hung job may outlive statics
  const std::lock_guard guard(mutex);
  static size_t sweep_at = 0;
  if (locks->size() >= sweep_at) {
    std::erase_if(*locks, [](const auto& entry) { return entry.second.expired(); });
    sweep_at = 2 * locks->size();
  }
  std::shared_ptr<std::atomic<int>> lock = (*locks)[name].lock();
  if (!lock) (*locks)[name] = lock = std::make_shared<std::atomic<int>>(0);
  return lock;
}

bool names_a_device(const std::string& name) {
  struct statx status {};
  return syscall(SYS_statx, AT_FDCWD, name.c_str(), 0, STATX_TYPE, &status) == 0 &&
         (S_ISBLK(status.stx_mode) || S_ISCHR(status.stx_mode));
}

// Only ever grows the file.
void allocate(int fd, uint32_t file, FileRules::Allocation allocation, uint64_t size) {
  const off_t from = lseek(fd, 0, SEEK_END);
  const off_t length = static_cast<off_t>(size) - from;
  if (allocation == FileRules::kNoAllocation || from < 0 || length <= 0) return;
  if (allocation == FileRules::kTruncate)
    return attempt("ftruncate", file, [&] { return ftruncate(fd, from + length); });
  if (allocation == FileRules::kPosix) {
    if (const int error = posix_fallocate(fd, from, length); error != 0)
      throw Failure("fallocate", error).in_file(file);
    return;
  }
  const int mode = allocation == FileRules::kKeepSize ? FALLOC_FL_KEEP_SIZE : 0;
  if (retry_on_eintr([&] { return fallocate(fd, mode, from, length); }) < 0 && errno != EOPNOTSUPP && errno != ENOSYS) {
    throw Failure("fallocate", errno).in_file(file);
  }
}

}  // namespace

FileSet::FileSet(const JobSpec& spec, const Clock& clock)
    : spec_(spec),
      rules_(spec.files),
      clock_(clock),
      descriptors_(spec.regions.size()),
      mappings_(rules_.maps ? spec.regions.size() : 0),
      states_(spec.regions.size()) {
  if (!spec.trace_path.empty()) trace_.emplace(spec, clock);
  for (uint32_t file = 0; file < states_.size(); ++file) {
    if (rules_.locking != FileRules::kNoLock) states_[file].lock = lock_named(spec.regions[file].name);
    if (rules_.opens_at_set_up) open(file);
  }
}

void FileSet::really_open(uint32_t file) {
  State& state = states_[file];
  if (std::exchange(state.is_retired, false)) {
    --closing_;
    return;
  }
  if (rules_.action == FileRules::kOpen) {
    open_descriptor(file);
  } else if (rules_.action != FileRules::kNothing) {
    const uint64_t before_ns = clock_.now_ns();
    act_on_name(file);
    if (opening_sink_ != nullptr) opening_sink_->record(clock_.now_ns() - before_ns, 0);
  }
  state.is_open = true;
  ++state.openings;
  if (trace_) trace_->note(file, "open");
}

// A description of its own gives each job its own flags and read-ahead, and no shared reference count.
void FileSet::open_descriptor(uint32_t file) {
  const Region& region = spec_.regions[file];
  if (!region.file && region.name.empty()) return;
  const bool only_checks =
      spec_.script && spec_.script->check && spec_.script->check->mode == CheckSpec::kEarlierWrites;
  const bool changes =
      (spec_.does(kWrite) || spec_.does(kTrim) || spec_.tuning.call == Call::kAllocate) && !only_checks;
  const int flags = (changes ? O_RDWR : O_RDONLY) | spec_.open_flags | (rules_.creates && !region.file ? O_CREAT : 0);
  Descriptor opened =
      Descriptor::try_open(AT_FDCWD, region.file ? region.file->descriptor().path() : region.name, flags, kFileMode);
  if (!opened) throw Failure("open", errno).in_file(file);
  // A device is written only through a handle that the guards have seen, whatever a name has come to mean since.
  if (changes && !region.file && is_block_device(opened)) throw Failure("open", EPERM).in_file(file);
  const int fd = opened.get();
  descriptors_[file] = std::move(opened);

  const uint64_t end = region.offset + std::max(region.size, region.reach);
  if (rules_.allocation != FileRules::kNoAllocation && !names_a_device(region.name))
    allocate(fd, file, rules_.allocation, end);
  if (rules_.drops_cache) drop_cache(file);
  constexpr std::array kAdvice{0, POSIX_FADV_RANDOM, POSIX_FADV_SEQUENTIAL, POSIX_FADV_NOREUSE};
  if (rules_.advice != FileRules::kNoAdvice) posix_fadvise(fd, 0, 0, kAdvice[rules_.advice]);
  if (rules_.write_hint != 0) attempt("write_hint", file, [&] { return fcntl(fd, F_SET_RW_HINT, &rules_.write_hint); });
  if (!rules_.maps) return;

  // Touching a page past the end of the file would kill the process.
  if (changes) allocate(fd, file, FileRules::kTruncate, end);
  if (lseek(fd, 0, SEEK_END) < static_cast<off_t>(end)) throw Failure("mmap", ENXIO).in_file(file);
  mappings_[file] = Mapping("mmap", end, PROT_READ | (changes ? PROT_WRITE : 0), MAP_SHARED, fd);
  constexpr std::array kMapAdvice{MADV_NORMAL, MADV_RANDOM, MADV_SEQUENTIAL, MADV_NORMAL};
  madvise(mappings_[file].data(), end, kMapAdvice[rules_.advice]);
  if (rules_.maps_huge_pages) madvise(mappings_[file].data(), end, MADV_HUGEPAGE);
}

void FileSet::act_on_name(uint32_t file) {
  const char* name = spec_.regions[file].name.c_str();
  alignas(8) std::array<uint8_t, 256> status{};
  switch (rules_.action) {
    case FileRules::kCreate:
      descriptors_[file] = Descriptor::try_open(AT_FDCWD, name, O_CREAT | O_RDWR, kFileMode);
      if (!descriptors_[file]) throw Failure("open", errno).in_file(file);
      return;
    case FileRules::kStat:
    case FileRules::kLstat: {
      const int flags = rules_.action == FileRules::kLstat ? AT_SYMLINK_NOFOLLOW : 0;
      return attempt("stat", file, [&] { return syscall(SYS_newfstatat, AT_FDCWD, name, status.data(), flags); });
    }
    case FileRules::kStatx:
      return attempt("statx", file,
                     [&] { return syscall(SYS_statx, AT_FDCWD, name, 0, STATX_BASIC_STATS, status.data()); });
    case FileRules::kUnlink:
      return attempt("unlink", file, [&] { return unlink(name); });
    case FileRules::kMkdir:
      return attempt("mkdir", file, [&] { return mkdir(name, kFolderMode); });
    default:
      return attempt("rmdir", file, [&] { return rmdir(name); });
  }
}

void FileSet::retire(uint32_t file) {
  State& state = states_[file];
  if (!state.is_open || state.is_retired) return;
  state.is_retired = true;
  ++closing_;
  if (state.in_flight == 0) close(file);
}

void FileSet::close(uint32_t file) {
  State& state = states_[file];
  state.is_retired = false;
  state.is_open = false;
  --closing_;
  if (rules_.syncs_on_close && state.is_dirty && descriptors_[file]) {
    attempt("fsync", file, [&] { return fsync(descriptors_[file].get()); });
    state.is_dirty = false;
  }
  if (rules_.drops_cache_on_close) drop_cache(file);
  if (rules_.maps) mappings_[file] = {};
  descriptors_[file] = {};
  if (trace_) trace_->note(file, "close");
}

void FileSet::close_all() {
  for (uint32_t file = 0; file < states_.size(); ++file) retire(file);
}

void FileSet::end_pass() {
  close_all();
  if (!rules_.unlinks_each_pass) return;
  for (uint32_t file = 0; file < states_.size(); ++file) {
    const Region& region = spec_.regions[file];
    if (!region.file && !names_a_device(region.name) && unlink(region.name.c_str()) < 0 && errno != ENOENT)
      throw Failure("unlink", errno).in_file(file);
  }
}

void FileSet::drop_cache(uint32_t file) {
  const Region& region = spec_.regions[file];
  if (rules_.maps && mappings_[file].data() != nullptr)
    madvise(mappings_[file].data(), region.offset + region.size, MADV_DONTNEED);
  drop_from_cache(descriptors_[file], region.offset, region.size);
}

void FileSet::drop_cache_for_a_new_lap(uint32_t file) {
  if (rules_.drops_cache && (spec_.open_flags & O_DIRECT) == 0 && descriptors_[file]) drop_cache(file);
}

bool FileSet::try_lock(uint32_t file, Op op) {
  if (!states_[file].lock) return true;
  std::atomic<int>& lock = *states_[file].lock;
  const bool shares = op == kRead && rules_.locking == FileRules::kReadWrite;
  int readers = shares ? std::max(lock.load(), 0) : 0;
  return lock.compare_exchange_strong(readers, shares ? readers + 1 : -1);
}

void FileSet::unlock(State& state) { *state.lock += *state.lock < 0 ? 1 : -1; }

void FileSet::sync(uint32_t file, bool data_only) {
  open(file);
  if (trace_) trace_->note(file, data_only ? "datasync" : "sync", states_[file].last_offset, 0);
  const int fd = descriptors_[file].get();
  if (fd >= 0) attempt(data_only ? "fdatasync" : "fsync", file, [&] { return data_only ? fdatasync(fd) : fsync(fd); });
  states_[file].is_dirty &= data_only;
}

void FileSet::sync_range(uint32_t file, unsigned flags) {
  State& state = states_[file];
  if (trace_) trace_->note(file, "sync_file_range", state.last_offset, 0);
  const auto from = static_cast<off_t>(std::exchange(state.dirty_from, kNever));
  const auto to = static_cast<off_t>(std::exchange(state.dirty_to, 0));
  const int fd = descriptors_[file].get();
  if (fd >= 0 && to > 0) attempt("sync_file_range", file, [&] { return sync_file_range(fd, from, to - from, flags); });
}

void FileSet::sync_all(bool data_only) {
  for (uint32_t file = 0; file < states_.size(); ++file) {
    const bool was_open = is_open(file);
    if (!was_open && !states_[file].is_dirty) continue;
    sync(file, data_only);
    if (!was_open) retire(file);
  }
}

}  // namespace iodyno
