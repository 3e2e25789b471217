#pragma once

#include <memory>
#include <optional>
#include <string>

#include "service/domain/result.hpp"

namespace oresight {

/// A result as the journal holds it and as clients get it.
struct Record {
    Seq seq = 0;
    /// The result numbered before this one. `seq` may jump, so only this can show that some are gone.
    Seq previous = 0;
    WallTime time;
    std::string lane;
    std::string frame;
    std::string json;
    Decision decision = Decision::fault;
    /// Only where it was not read back from the journal.
    std::optional<Result> result;

    /// About what it takes in memory, even before it has its `json`.
    [[nodiscard]] std::size_t bytes() const {
        // A piece, and its text at its longest but for long names of classes.
        constexpr std::size_t bytes_a_piece = sizeof(Piece) + 320;
        const Verdict* verdict = result ? result->verdict() : nullptr;
        const std::size_t pieces = verdict != nullptr ? verdict->listed_pieces().size() : 0;
        return sizeof(Record) + std::max(json.size(), sizeof(Result) + pieces * bytes_a_piece);
    }
};

using SharedRecord = std::shared_ptr<const Record>;

}  // namespace oresight
