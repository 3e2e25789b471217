#pragma once

#include "service/eject/planner.hpp"
#include "service/pipeline/engine.hpp"
#include "service/sources/recording/recording.hpp"

namespace oresight::tools {

/// Gives `take` the result that each of those pairs has in the whole recording, in order, until it returns
/// false. Where a stream ends or breaks off, its last strip lists the pieces that were still open.
void replay_recording(const Recording& recording, PairRange pairs, const SharedRecipe& recipe, Engine& engine,
                      Alarms& alarms, const std::function<bool(Result, const eject::Exposure&)>& take);

}  // namespace oresight::tools
