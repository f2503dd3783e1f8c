#pragma once

#include "job/timer.h"

namespace iodyno {

// Cheapest first. The plain and the full source are the two forms of PatternSource.
enum class SourceKind : uint8_t { kPlain, kFull, kGeneral };

// The cheapest source that can run the job.
SourceKind choose_source(const JobSpec& spec);

// The job's limits, as a PatternSource counts them.
Budget pattern_budget(const JobSpec& spec);

}  // namespace iodyno
