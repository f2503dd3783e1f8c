#include <array>

#include "bridge/bridge.h"
#include "engines/io_uring.h"
#include "engines/libaio.h"
#include "os/linux/extents.h"
#include "os/linux/facts.h"

namespace iodyno {
namespace {

using Fields = Value::Fields;

std::shared_ptr<File> file_in(Resources& resources, const Value& argument) {
  return resources.files.get(argument["file"].whole());
}

Value encode_facts(const Facts& facts) {
  return Fields{{"kind", facts.kind},
                {"identity", facts.identity},
                {"realPath", facts.real_path},
                {"size", facts.size},
                {"device", facts.device},
                {"mountId", facts.mount_id},
                {"capacity", facts.capacity},
                {"free", facts.free},
                {"filesystemBlock", facts.filesystem_block},
                {"readErrno", facts.read_error},
                {"writeErrno", facts.write_error},
                {"direct", facts.direct},
                {"directAlignment", facts.direct_alignment},
                {"compressed", facts.compressed},
                {"encrypted", facts.encrypted}};
}

Value hand_over(Resources& resources, std::shared_ptr<File> file) {
  Value facts = encode_facts(facts_of(file->descriptor()));
  std::string path = file->descriptor().path();
  return Fields{{"file", resources.files.add(std::move(file))}, {"path", std::move(path)}, {"facts", std::move(facts)}};
}

Value failure_of(void (*probe)()) {
  try {
    probe();
    return {};
  } catch (const Failure& failure) {
    return encode_failure(failure);
  }
}

Value probe_engines(Resources& /*resources*/, const Value& /*argument*/) {
  return Fields{{"io_uring", failure_of(UringEngine::probe)},
                {"libaio", failure_of(AioEngine::probe)},
                {"ringBackend", Ring::kBackend}};
}

Value locate(Resources& resources, const Value& argument) {
  return hand_over(resources, File::locate(argument["path"].text()));
}

Value reopen(Resources& resources, const Value& argument) {
  return hand_over(resources,
                   file_in(resources, argument)->reopen(argument["writable"].flag(), argument["exclusive"].flag()));
}

Value create(Resources& resources, const Value& argument) {
  return hand_over(resources, file_in(resources, argument)->create(argument["name"].text()));
}

Value publish(Resources& resources, const Value& argument) {
  file_in(resources, argument)->publish();
  return {};
}

Value remove(Resources& resources, const Value& argument) {
  resources.files.get(argument["folder"].whole())->remove(argument["name"].text(), *file_in(resources, argument));
  return {};
}

Value close(Resources& resources, const Value& argument) {
  for (const Value& file : argument["files"].list()) resources.files.take(file.whole());
  return {};
}

Value grow(Resources& resources, const Value& argument) {
  return file_in(resources, argument)->grow(argument["size"].whole(), argument["allocate"].flag());
}

Value evict(Resources& resources, const Value& argument) {
  file_in(resources, argument)->flush_and_drop_cache(argument["offset"].whole(), argument["size"].whole());
  return {};
}

Value read(Resources& resources, const Value& argument) {
  return file_in(resources, argument)->read(argument["offset"].whole(), argument["size"].whole());
}

Value write(Resources& resources, const Value& argument) {
  file_in(resources, argument)->write(argument["offset"].whole(), argument["bytes"].bytes());
  return {};
}

Value examine(Resources& resources, const Value& argument) {
  const std::shared_ptr<File> file = file_in(resources, argument);
  const Descriptor& descriptor = file->descriptor();
  const uint64_t offset = argument["offset"].whole();
  const uint64_t size = argument["size"].whole();
  const Gaps gaps = gaps_in(descriptor, offset, size);
  return Fields{{"holes", gaps.holes},
                {"unwritten", gaps.unwritten},
                {"shared", gaps.shared},
                {"cachedShare", argument["cache"].flag() ? cached_share(descriptor, offset, size) : std::nullopt}};
}

Value size_of(Resources& resources, const Value& argument) {
  return checked(lseek(file_in(resources, argument)->descriptor().get(), 0, SEEK_END), "lseek");
}

constexpr auto kOperations = std::to_array<Operation>({
    {"probeEngines", probe_engines},
    {"locate", locate},
    {"reopen", reopen},
    {"create", create},
    {"publish", publish},
    {"remove", remove},
    {"close", close},
    {"grow", grow},
    {"evict", evict},
    {"read", read},
    {"write", write},
    {"examine", examine},
    {"sizeOf", size_of},
});

}  // namespace

std::span<const Operation> target_operations() { return kOperations; }

}  // namespace iodyno
