#include "os/linux/file.h"

#include <sys/file.h>
#include <sys/syscall.h>

#include <cstdio>

#include "os/linux/facts.h"
#include "stats/clock.h"

namespace iodyno {
namespace {

constexpr mode_t kScratchMode = 0600;
constexpr mode_t kNamedMode = 0666;

// A draft is locked while its process lives, so an unlocked one was left by a process that was killed.
void clear_abandoned_draft(int folder, const std::string& name) {
  const Descriptor draft = Descriptor::try_open(folder, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
  if (draft && flock(draft.get(), LOCK_EX | LOCK_NB) == 0) unlinkat(folder, name.c_str(), 0);
}

void rename_without_replacing(int folder, const char* from, const char* to) {
  if (syscall(SYS_renameat2, folder, from, folder, to, RENAME_NOREPLACE) == 0) return;
  if (errno == EEXIST) throw Failure("link", errno);
  if (linkat(folder, from, folder, to, 0) == 0) {
    unlinkat(folder, from, 0);
    return;
  }
  // With neither call, looking just before is the best that the filesystem offers.
  if (errno == EEXIST || Descriptor::try_open(folder, to, O_PATH | O_NOFOLLOW)) throw Failure("link", EEXIST);
  checked(renameat(folder, from, folder, to), "link");
}

}  // namespace

File::~File() {
  if (!draft_name_.empty()) unlinkat(folder_.get(), draft_name_.c_str(), 0);
}

std::shared_ptr<File> File::locate(const std::string& path) {
  return std::make_shared<File>(Descriptor::open(path, O_PATH));
}

std::shared_ptr<File> File::reopen(bool writable, bool exclusive) const {
  const int flags = (writable ? O_RDWR : O_RDONLY) | (exclusive ? O_EXCL : 0);
  return std::make_shared<File>(Descriptor::open(descriptor_.path(), flags));
}

std::shared_ptr<File> File::create(const std::string& name) const {
  const int folder = descriptor_.get();
  const mode_t mode = name.empty() ? kScratchMode : kNamedMode;
  Descriptor own_folder = Descriptor::open(descriptor_.path(), O_PATH);
  Descriptor made = Descriptor::try_open(folder, ".", O_TMPFILE | O_RDWR, mode);
  std::string draft;
  if (!made && (errno == EOPNOTSUPP || errno == EISDIR)) {
    const std::string stem = name.empty() ? std::to_string(getpid()) + "-" + std::to_string(monotonic_ns()) : name;
    draft = "." + stem.substr(0, 200) + ".iodyno-draft";
    if (!name.empty()) clear_abandoned_draft(folder, draft);
    made = Descriptor::try_open(folder, draft, O_CREAT | O_EXCL | O_RDWR, mode);
  }
  auto file = std::make_shared<File>(std::move(made).or_throw("create"));
  file->folder_ = std::move(own_folder);
  file->name_ = name;
  if (draft.empty()) return file;

  if (name.empty()) {
    checked(unlinkat(folder, draft.c_str(), 0), "unlink");
  } else {
    flock(file->descriptor_.get(), LOCK_EX | LOCK_NB);
    file->draft_name_ = draft;
  }
  return file;
}

void File::publish() {
  if (draft_name_.empty()) {
    checked(linkat(AT_FDCWD, descriptor_.path().c_str(), folder_.get(), name_.c_str(), AT_SYMLINK_FOLLOW), "link");
    return;
  }
  rename_without_replacing(folder_.get(), draft_name_.c_str(), name_.c_str());
  draft_name_.clear();
}

void File::remove(const std::string& name, const File& file) const {
  const Descriptor named = Descriptor::try_open(descriptor_.get(), name, O_PATH | O_NOFOLLOW);
  if (named && identity_of(named) == identity_of(file.descriptor_)) {
    checked(unlinkat(descriptor_.get(), name.c_str(), 0), "unlink");
  }
}

bool File::grow(uint64_t size, bool allocate) const {
  const int fd = descriptor_.get();
  const off_t from = checked(lseek(fd, 0, SEEK_END), "lseek");
  const auto to = static_cast<off_t>(size);
  if (to <= from) return true;
  if (allocate) {
    if (retry_on_eintr([&] { return fallocate(fd, 0, from, to - from); }) == 0) return true;
    if (errno != EOPNOTSUPP) throw Failure("fallocate", errno);
  }
  checked(retry_on_eintr([&] { return ftruncate(fd, to); }), "ftruncate");
  return !allocate;
}

void File::flush_and_drop_cache(uint64_t offset, uint64_t size) const {
  // Read-only filesystems have nothing to flush, and say so in these two ways.
  if (retry_on_eintr([&] { return fdatasync(descriptor_.get()); }) < 0 && errno != EINVAL && errno != EROFS) {
    throw Failure("fdatasync", errno);
  }
  drop_from_cache(descriptor_, offset, size);
}

Descriptor open_regular_file(const std::string& path) {
  const Descriptor pinned = Descriptor::try_open(AT_FDCWD, path, O_PATH);
  if (!pinned || stat_path(pinned.path()).kind != "file") return {};
  return Descriptor::try_open(AT_FDCWD, pinned.path(), O_RDONLY);
}

int remove_path(const std::string& path, bool directories) {
  const std::string_view kind = stat_path(path).kind;
  const bool is_directory = directories && kind == "dir";
  if (kind != "file" && !is_directory) return 0;
  return unlinkat(AT_FDCWD, path.c_str(), is_directory ? AT_REMOVEDIR : 0) == 0 || errno == ENOENT ? 0 : errno;
}

void drop_from_cache(const Descriptor& file, uint64_t offset, uint64_t size) {
  // The kernel keeps a folio that the range only partly covers.
  constexpr uint64_t kLargestFolio = 2 << 20;
  const uint64_t from = offset / kLargestFolio * kLargestFolio;
  posix_fadvise(file.get(), static_cast<off_t>(from), static_cast<off_t>(offset - from + size + kLargestFolio),
                POSIX_FADV_DONTNEED);
}

std::vector<uint8_t> File::read(uint64_t offset, size_t size) const {
  std::vector<uint8_t> bytes(size);
  size_t done = 0;
  while (done < size) {
    const auto at = static_cast<off_t>(offset + done);
    const ssize_t moved = retry_on_eintr([&] { return pread(descriptor_.get(), &bytes[done], size - done, at); });
    if (moved < 0) throw Failure("read", errno, at);
    if (moved == 0) break;
    done += static_cast<size_t>(moved);
  }
  bytes.resize(done);
  return bytes;
}

void File::write(uint64_t offset, const std::vector<uint8_t>& bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const auto at = static_cast<off_t>(offset + done);
    const ssize_t moved =
        retry_on_eintr([&] { return pwrite(descriptor_.get(), &bytes[done], bytes.size() - done, at); });
    if (moved <= 0) throw Failure("write", moved < 0 ? errno : ENOSPC, at);
    done += static_cast<size_t>(moved);
  }
}

}  // namespace iodyno
