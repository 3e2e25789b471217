#pragma once

#include "service/domain/result.hpp"

namespace oresight::report {

/// Leaves in two results on one pair only the pieces that they decide differently, or that one of them lacks.
/// Two pieces are the same where their boxes share half of what they cover. Returns how many decisions
/// change.
std::size_t keep_changes(Result& before, Result& after);

}  // namespace oresight::report
