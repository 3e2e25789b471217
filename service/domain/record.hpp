#pragma once

#include <optional>
#include <string>

#include "service/domain/result.hpp"

namespace oresight {

/// A result as the journal holds it and as clients get it.
struct Record {
    Seq seq = 0;
    /// The result published before this one. `seq` may jump, so only this can show that some are gone.
    Seq previous = 0;
    WallTime time;
    std::string lane;
    std::string frame;
    std::string json;
    /// Only where it was not read back from the journal.
    std::optional<Result> result;
};

}  // namespace oresight
