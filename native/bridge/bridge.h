#pragma once

#include <span>
#include <string_view>

#include "bridge/registry.h"
#include "bridge/value.h"
#include "fileops/play.h"
#include "job/run.h"
#include "os/linux/file.h"

namespace iodyno {

// What one Node environment (the main thread, or a worker) has open.
struct Resources {
  Registry<File> files;
  Registry<Run> runs;
  Registry<files::Play> plays;
};

// src/native/operations.ts gives each operation's argument and result.
struct Operation {
  std::string_view name;
  Value (*perform)(Resources& resources, const Value& argument);
};

std::span<const Operation> target_operations();
std::span<const Operation> run_operations();
std::span<const Operation> player_operations();

JobSpec decode_job(const Value& job, const Registry<File>& files);
Value encode_failure(const Failure& failure);
Value encode_summary(const LatencySummary& summary);
Value encode_job_report(const Run& run, const Job& job);

}  // namespace iodyno
