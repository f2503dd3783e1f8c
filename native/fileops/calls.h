#pragma once

#include <strings.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cstdio>

#include "fileops/folder.h"
#include "fileops/script.h"
#include "os/linux/mapping.h"

namespace iodyno::files {

// The system calls behind each kind of step, with one player's open files, paths and buffers. Reads and writes are bare
// calls: among threads, glibc's own spend two atomic operations on cancellation.
class Calls {
 public:
  Calls(const Script& script, const Descriptor& folder, unsigned player)
      : root_(checked(open_folder(folder.get(), "."), "open")), paths_(script.paths) {
    size_t largest = 1;
    size_t slots = 0;
    for (const Step& step : script.steps) {
      if (step.kind == kRead || step.kind == kWrite) largest = std::max<size_t>(largest, step.subject);
      slots = std::max<size_t>(slots, step.slot + 1U);
    }
    files_.resize(slots);
    largest = round_up(largest, page_size());
    buffers_ = Mapping("mmap", 2 * largest, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
    std::memset(buffers_.data(), script.filler, 2 * largest);
    inbox_ = buffers_.data() + largest;
    loop_digits_ = runs_of(kLoopDigit);
    fill_in(runs_of(kPlayerDigit), player);
  }
  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;
  ~Calls() {
    for (const OpenFile& file : files_) {
      if (file.fd >= 0) ::close(file.fd);
    }
  }

  void begin_loop(uint64_t loop) { fill_in(loop_digits_, loop); }

  // Gives the bytes moved. Not for removeTree or an appending write, which are many calls long.
  uint64_t perform(const Step& step) {
    const int fd = files_[step.slot].fd;
    switch (step.kind) {
      case kRead:
        return checked(syscall(SYS_pread64, fd, inbox_, size_t{step.subject}, step.extent), "read");
      case kWrite:
        return write_all(step.subject, [&](size_t done) {
          return syscall(SYS_pwrite64, fd, buffers_.data(), step.subject - done, step.extent + done);
        });
      case kOpen:
        open(step);
        break;
      case kClose:
        close(files_[step.slot]);
        break;
      case kFsync:
        checked(fsync(fd), "fsync");
        break;
      case kStat:
        look_up(path(step.subject));
        break;
      case kFstat:
        status_of(fd);
        break;
      case kStatfs: {
        struct statfs filesystem {};
        checked(fstatfs(root_.get(), &filesystem), "statfs");
        break;
      }
      case kTouch:
        touch(files_[step.slot]);
        break;
      case kList:
        search_beside(named(step, step.subject), false);
        break;
      case kMkdir:
        expect(step, mkdirat(root_.get(), named(step, step.subject), 0700), "mkdir");
        break;
      case kRename: {
        const char* from = named(step, step.subject);
        expect(step, renameat(root_.get(), from, root_.get(), named(step, step.extent)), "rename");
        break;
      }
      case kUnlink:
        expect(step, unlinkat(root_.get(), named(step, step.subject), 0), "unlink");
        break;
      case kLock:
      case kUnlock:
        lock(fd, step);
        break;
      case kSyncfs:
        checked(syncfs(root_.get()), "syncfs");
        break;
      default:
        break;
    }
    return 0;
  }

  uint64_t append(const Step& step, size_t size) {
    return write_all(
        size, [&](size_t done) { return syscall(SYS_write, files_[step.slot].fd, buffers_.data(), size - done); });
  }

  template <class CarryOn>
  void empty_tree(const Step& step, CarryOn carry_on) {
    const bool keep_folders = (step.flags & kKeepFolders) != 0;
    const Descriptor top(open_folder(root_.get(), path(step.subject)));
    if (!top && is_about_the_name(errno)) return;
    checked(top.get(), "open");
    if (share_a_mount(top, root_)) empty_folder(top, reader_, keep_folders, carry_on);
  }

  // A network filesystem may report a failed write no sooner than this.
  void close_all() {
    for (OpenFile& file : files_) close(file);
  }

 private:
  struct OpenFile {
    int fd = -1;
    uint32_t path = 0;
  };
  using Runs = std::vector<std::pair<size_t, size_t>>;

  [[nodiscard]] Runs runs_of(char digit) const {
    Runs runs;
    for (size_t at = paths_.find(digit); at != std::string::npos; at = paths_.find(digit, runs.back().second)) {
      runs.emplace_back(at, paths_.find_first_not_of(digit, at));
    }
    return runs;
  }

  void fill_in(const Runs& runs, uint64_t number) {
    for (const auto& [begin, end] : runs) {
      uint64_t rest = number;
      for (size_t at = end; at > begin; rest /= 10) paths_[--at] = static_cast<char>('0' + rest % 10);
    }
  }

  [[nodiscard]] const char* path(uint64_t at) const { return paths_.data() + at; }

  const char* named(const Step& step, uint64_t at) {
    if ((step.flags & kLookUp) != 0) look_up(path(at));
    return path(at);
  }

  static void expect(const Step& step, int result, const char* call) {
    if (result < 0 && ((step.flags & kMayMiss) == 0 || !is_about_the_name(errno))) throw Failure(call, errno);
  }

  static void allow_missing(int result, const char* call) {
    if (result < 0 && !is_about_the_name(errno)) throw Failure(call, errno);
  }

  template <class Write>
  static uint64_t write_all(size_t size, Write write_from) {
    size_t done = 0;
    do {
      const ssize_t written = checked(write_from(done), "write");
      if (written == 0 && size > 0) throw Failure("write", EIO);
      done += static_cast<size_t>(written);
    } while (done < size);
    return size;
  }

  void look_up(const char* name) {
    struct stat status {};
    const int result = status_at(root_.get(), name, status);
    allow_missing(result, "stat");
    if (result < 0) search_beside(name, true);
  }

  // Reads the folder that holds `name`.
  void search_beside(const char* name, bool until_found) {
    const char* slash = std::strrchr(name, '/');
    const char* leaf = slash == nullptr ? name : slash + 1;
    parent_ = slash == nullptr ? std::string_view(".") : std::string_view(name, slash - name);
    const Descriptor folder(open_folder(root_.get(), parent_.c_str()));
    allow_missing(folder.get(), "open");
    if (folder) reader_.read(folder, [&](const char* entry) { return !until_found || strcasecmp(entry, leaf) != 0; });
  }

  void open(const Step& step) {
    OpenFile& file = files_[step.slot];
    close(file);
    const char* name = named(step, step.subject);
    const bool create = (step.flags & kCreate) != 0;
    const bool folder = (step.flags & kFolder) != 0;
    if (folder && create) allow_missing(mkdirat(root_.get(), name, 0700), "mkdir");
    const int flags = O_RDWR | (create ? O_CREAT : 0) | ((step.flags & kTruncate) != 0 ? O_TRUNC : 0);
    int fd = folder ? -1 : openat(root_.get(), name, flags | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0 && (folder || errno == EISDIR)) fd = open_folder(root_.get(), name);
    expect(step, fd, "open");
    file = {fd, step.subject};
    if ((step.flags & kMayMiss) != 0) {
      close(file);
    } else if ((step.flags & kLookUp) != 0) {
      status_of(fd);
    }
  }

  static void close(OpenFile& file) {
    if (file.fd >= 0) checked(::close(std::exchange(file.fd, -1)), "close");
  }

  void touch(const OpenFile& file) {
    const struct stat status = status_of(file.fd);
    const std::array<timespec, 2> times{{{.tv_sec = status.st_atime - 10, .tv_nsec = 0}, status.st_mtim}};
    allow_missing(utimensat(root_.get(), path(file.path), times.data(), AT_SYMLINK_NOFOLLOW), "utimensat");
  }

  // The players are one process, whose locks never stand in each other's way.
  static void lock(int fd, const Step& step) {
    struct flock range {};
    range.l_type = step.kind == kLock ? F_WRLCK : F_UNLCK;
    range.l_whence = SEEK_SET;
    range.l_start = static_cast<off_t>(step.extent);
    range.l_len = step.subject;
    checked(fcntl(fd, F_SETLKW, &range), "fcntl");
  }

  Descriptor root_;
  std::string paths_;
  std::string parent_;
  Runs loop_digits_;
  std::vector<OpenFile> files_;
  Mapping buffers_;
  uint8_t* inbox_ = nullptr;
  FolderReader reader_;
};

}  // namespace iodyno::files
