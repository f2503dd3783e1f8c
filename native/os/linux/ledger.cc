#include "os/linux/ledger.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <atomic>

#include "os/linux/facts.h"

namespace iodyno {
namespace {

// FAT gives a file a new inode number whenever the inode leaves the cache.
constexpr std::array<uint64_t, 2> kUnstableInodes{MSDOS_SUPER_MAGIC, 0x2011bab0 /* exFAT */};
// The birth time tells a new file from a deleted one with the same number. A file server's may change.
constexpr std::array<uint64_t, 5> kStableBirthTimes{EXT4_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
                                                    OVERLAYFS_SUPER_MAGIC, 0x58465342 /* XFS */};

constexpr size_t kMaxSuperseded = 1 << 18;

bool is_among(std::span<const uint64_t> types, uint64_t type) { return std::ranges::find(types, type) != types.end(); }

struct Ledgers {
  std::mutex mutex;
  std::map<uint64_t, std::shared_ptr<Ledger>> by_id;
};

Ledgers& all_ledgers() {
  static auto* ledgers = new Ledgers();  // a hung job may outlive statics
  return *ledgers;
}

uint64_t size_of(const Descriptor& file) { return checked(lseek(file.get(), 0, SEEK_END), "lseek"); }

}  // namespace

std::shared_ptr<Ledger> Ledger::find(uint64_t id) {
  const std::lock_guard lock(all_ledgers().mutex);
  std::shared_ptr<Ledger>& ledger = all_ledgers().by_id[id];
  if (!ledger) ledger = std::make_shared<Ledger>();
  return ledger;
}

void Ledger::drop(uint64_t id) {
  const std::shared_ptr<Ledger> last = find(id);  // freed outside the lock
  const std::lock_guard lock(all_ledgers().mutex);
  all_ledgers().by_id.erase(id);
}

Ledger::Status Ledger::read_status(const Descriptor& file) {
  struct statx found {};
  checked(stat_extended(file.get(), "", AT_EMPTY_PATH, STATX_TYPE | STATX_INO | STATX_BTIME, found), "fstat");
  Status status{{makedev(found.stx_dev_major, found.stx_dev_minor), found.stx_ino}, found.stx_mode};
  Identity& identity = status.identity;
  if ((found.stx_mask & STATX_BTIME) != 0) {
    identity.birth_ns = static_cast<uint64_t>(found.stx_btime.tv_sec) * 1'000'000'000 + found.stx_btime.tv_nsec;
  }
  const uint64_t type = find_filesystem_type(file, identity.device);
  if (is_among(kUnstableInodes, type)) {
    identity.inode = 0;
  } else if (!is_among(kStableBirthTimes, type)) {
    identity.birth_ns = 0;
  }
  return status;
}

uint64_t Ledger::find_filesystem_type(const Descriptor& file, uint64_t device) {
  std::unique_lock lock(mutex_);
  if (const auto known = filesystem_types_.find(device); known != filesystem_types_.end()) return known->second;
  lock.unlock();
  struct statfs filesystem {};
  const uint64_t type = fstatfs(file.get(), &filesystem) == 0 ? static_cast<uint32_t>(filesystem.f_type) : 0;
  lock.lock();
  return filesystem_types_.emplace(device, type).first->second;
}

std::mutex& Ledger::creation_mutex() {
  static std::atomic<unsigned> threads;
  thread_local const unsigned thread = threads++;
  return creation_mutexes_[thread % creation_mutexes_.size()];
}

void Ledger::add(const std::string& path, const Descriptor& created) {
  const Identity identity = read_status(created).identity;
  const std::lock_guard lock(mutex_);
  const auto entry = created_.insert(identity);
  const auto [latest, is_first] = latest_by_path_hash_.emplace(std::hash<std::string>()(path), entry);
  if (!is_first) superseded_.push_back(std::exchange(latest->second, entry));
  if (superseded_.size() <= kMaxSuperseded) return;
  created_.erase(superseded_.front());
  superseded_.pop_front();
}

bool Ledger::owns(const Identity& identity) {
  const auto is_recorded = [&] {
    const std::lock_guard lock(mutex_);
    return created_.contains(identity);
  };
  if (is_recorded()) return true;
  // Another job may have created the file, and not yet recorded it.
  for (std::mutex& creation : creation_mutexes_) const std::lock_guard wait(creation);
  return is_recorded();
}

std::pair<Descriptor, bool> Ledger::open_or_create(const std::string& path, const OpenMode& mode) {
  // A filesystem that refuses O_DIRECT does so after it has created the file, which would then be in no record.
  OpenMode buffered = mode;
  buffered.direct = false;
  OpenMode existing = mode;
  existing.create = false;
  // Another job may delete the file between the two calls. Creating it in the second would leave it in no record.
  constexpr unsigned kMaxAttempts = 100;
  for (unsigned attempt = 0; mode.create && attempt < kMaxAttempts; ++attempt) {
    Descriptor created = create_with(path, [&] { return try_create_new(path, buffered); });
    if (created) return {mode.direct ? open_for_io(created.path(), existing) : std::move(created), true};
    if (Descriptor found = try_open_for_io(path, existing)) return {std::move(found), false};
    if (errno != ENOENT) break;
  }
  // This creates the target of a dangling link, or throws the failure.
  return {open_for_io(path, mode), false};
}

Descriptor Ledger::open_own(const std::string& path, const OpenMode& mode) {
  Descriptor file = open_or_create(path, mode).first;
  if (!mode.writable) return file;
  const Status status = read_status(file);
  if (S_ISREG(status.mode) && !owns(status.identity)) throw Failure("create", EEXIST);
  return file;
}

std::optional<Ledger::Extension> Ledger::find_extension(const std::string& path, uint64_t batch) {
  const std::lock_guard lock(mutex_);
  const auto found = extensions_.find(path);
  return found != extensions_.end() && found->second.batch == batch ? std::optional(found->second) : std::nullopt;
}

void Ledger::store_extension(const std::string& path, const Extension& extension) {
  const std::lock_guard lock(mutex_);
  extensions_[path] = extension;
}

Descriptor Ledger::open_to_lay_out(const std::string& path, bool direct, const Layout& layout) {
  const std::lock_guard one_job(batch_mutexes_[layout.batch % batch_mutexes_.size()]);
  auto [file, is_created] = open_or_create(path, {.writable = true, .create = true});
  const Status status = read_status(file);
  if (!S_ISREG(status.mode)) throw Failure("open", EPERM);
  const uint64_t size = size_of(file);

  // Another job of the batch, or an attempt that failed, may have extended the file already.
  const std::optional<Extension> earlier = find_extension(path, layout.batch);
  const bool continues = earlier && earlier->identity == status.identity &&
                         (size == earlier->to || (size > earlier->to && earlier->to >= layout.to));
  Extension extension =
      continues ? *earlier : Extension{status.identity, layout.batch, size, size, is_created && size == 0};
  store_extension(path, extension);
  if (layout.from && *layout.from != extension.from && *layout.from != size) throw Failure("resized", EAGAIN);
  if (layout.own_only && !owns(status.identity)) throw Failure("create", EEXIST);

  if (size < layout.to) {
    const auto record_size = [&, &opened = file] {
      extension.to = std::min(size_of(opened), layout.to);
      store_extension(path, extension);
    };
    try {
      extend_file(file, layout.allocation, layout.to);
      if (layout.from) extend_file(file, Allocation::kTruncate, layout.to);
    } catch (const Failure&) {
      record_size();  // an allocation that fails may keep what it got
      throw;
    }
    record_size();
  }
  return direct ? open_for_io(file.path(), {.writable = true, .direct = true}) : std::move(file);
}

void Ledger::undo_layout(const std::string& path, uint64_t batch) {
  const std::optional<Extension> extension = find_extension(path, batch);
  if (!extension || (!extension->is_created && extension->to == extension->from)) return;
  Descriptor pinned = Descriptor::try_open(AT_FDCWD, path, O_PATH | (extension->is_created ? O_NOFOLLOW : 0));
  if (!pinned || read_status(pinned).identity != extension->identity) return;
  Descriptor file = Descriptor::open(pinned.path(), O_RDWR);
  if (size_of(file) != extension->to) return;
  if (!extension->is_created) {
    checked(ftruncate(file.get(), static_cast<off_t>(extension->from)), "ftruncate");
    return;
  }
  // A network filesystem only hides a file that is open.
  file = {};
  pinned = {};
  unlink_if_present(path);
}

bool Ledger::may_remove(const std::string& path) {
  const Descriptor named = Descriptor::try_open(AT_FDCWD, path, O_PATH | O_NOFOLLOW);
  if (!named) return errno != EMFILE && errno != ENFILE;
  const Status status = read_status(named);
  return S_ISDIR(status.mode) || owns(status.identity);
}

}  // namespace iodyno
