#include "os/linux/file.h"

#include "os/linux/facts.h"
#include "os/linux/time.h"

namespace iodyno {
namespace {

constexpr mode_t kScratchMode = 0600;
constexpr mode_t kNamedMode = 0666;

// Without O_TMPFILE. SMB, 9p and some FUSE filesystems cannot open or resize a file once it is unlinked.
Descriptor create_and_unlink(int directory) {
  const std::string name = "." + std::to_string(getpid()) + "-" + std::to_string(monotonic_ns()) + ".iodyno-draft";
  Descriptor file = Descriptor::try_open(directory, name, O_CREAT | O_EXCL | O_RDWR, kScratchMode).or_throw("create");
  checked(unlinkat(directory, name.c_str(), 0), "unlink");
  if (!Descriptor::try_open(AT_FDCWD, file.path(), O_RDWR | O_TRUNC)) throw Failure("unnamed", errno);
  return file;
}

}  // namespace

std::shared_ptr<File> File::locate(const std::string& path) {
  return std::make_shared<File>(Descriptor::open(path, O_PATH));
}

std::shared_ptr<File> File::reopen(bool writable, bool exclusive) const {
  const int flags = (writable ? O_RDWR : O_RDONLY) | (exclusive ? O_EXCL : 0);
  return std::make_shared<File>(Descriptor::open(descriptor_.path(), flags));
}

std::shared_ptr<File> File::create(const std::string& name) const {
  const int directory = descriptor_.get();
  const mode_t mode = name.empty() ? kScratchMode : kNamedMode;
  Descriptor own_directory = name.empty() ? Descriptor() : Descriptor::open(descriptor_.path(), O_PATH);
  Descriptor created = Descriptor::try_open(directory, ".", O_TMPFILE | O_RDWR, mode);
  if (!created && (errno == EOPNOTSUPP || errno == EISDIR)) {
    if (!name.empty()) throw Failure("unnamed", EOPNOTSUPP);
    created = create_and_unlink(directory);
  }
  auto file = std::make_shared<File>(std::move(created).or_throw("create"));
  file->directory_ = std::move(own_directory);
  file->name_ = name;
  return file;
}

void File::publish() {
  checked(linkat(AT_FDCWD, descriptor_.path().c_str(), directory_.get(), name_.c_str(), AT_SYMLINK_FOLLOW), "link");
}

void File::remove(const std::string& name, const File& file) const {
  const Descriptor named = Descriptor::try_open(descriptor_.get(), name, O_PATH | O_NOFOLLOW);
  if (named && read_identity(named) == read_identity(file.descriptor_)) {
    checked(unlinkat(descriptor_.get(), name.c_str(), 0), "unlink");
  }
}

uint64_t File::size() const { return checked(lseek(descriptor_.get(), 0, SEEK_END), "lseek"); }

bool File::grow(uint64_t size, bool allocate) const {
  const int fd = descriptor_.get();
  const auto from = static_cast<off_t>(this->size());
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
  // Read-only filesystems have nothing to flush, and fail with one of these two errors.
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

void save_file(const std::string& path, std::span<const uint8_t> bytes, const char* call) {
  File(Descriptor::try_open(AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0644).or_throw(call))
      .write(0, {bytes.begin(), bytes.end()});
}

void drop_from_cache(const Descriptor& file, uint64_t offset, uint64_t size) {
  // The kernel keeps a folio that the range only partly covers.
  constexpr uint64_t kMaxFolio = 2 << 20;
  const uint64_t from = offset / kMaxFolio * kMaxFolio;
  posix_fadvise(file.get(), static_cast<off_t>(from), static_cast<off_t>(offset - from + size + kMaxFolio),
                POSIX_FADV_DONTNEED);
}

std::vector<uint8_t> File::read(uint64_t offset, size_t size) const {
  std::vector<uint8_t> bytes(size);
  size_t done = 0;
  while (done < size) {
    const auto at = static_cast<off_t>(offset + done);
    const ssize_t transferred = retry_on_eintr([&] { return pread(descriptor_.get(), &bytes[done], size - done, at); });
    if (transferred < 0) throw Failure("read", errno, at);
    if (transferred == 0) break;
    done += static_cast<size_t>(transferred);
  }
  bytes.resize(done);
  return bytes;
}

void File::write(uint64_t offset, const std::vector<uint8_t>& bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const auto at = static_cast<off_t>(offset + done);
    const ssize_t transferred =
        retry_on_eintr([&] { return pwrite(descriptor_.get(), &bytes[done], bytes.size() - done, at); });
    if (transferred <= 0) throw Failure("write", transferred < 0 ? errno : ENOSPC, at);
    done += static_cast<size_t>(transferred);
  }
}

}  // namespace iodyno
