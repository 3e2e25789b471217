#pragma once

#include "service/recipe/recipe.hpp"
#include "service/sources/recording/recording.hpp"

namespace oresight::bench {

/// Measures one frame of tight, top-down BGR rows.
using Measure = std::function<Measurement(Side, const ImageView&)>;

/// A recording's pairs in memory, with the right answer for each. Pairs are repeated in separate buffers
/// until no cache can hold them.
class Workload {
public:
    struct Pair {
        /// Tight, top-down BGR rows, as a camera gives them.
        Each<Side, Payload> frames;
        Verdict right;
        std::size_t index_in_recording = 0;

        [[nodiscard]] ImageView view(Side side) const;
    };

    /// Leaves out the pairs that are faults. Throws `Error` where all are.
    Workload(const Recording& recording, SharedRecipe recipe, const Allocate& allocate);

    [[nodiscard]] const Recording& recording() const { return recording_; }
    [[nodiscard]] const SharedRecipe& recipe() const { return recipe_; }
    [[nodiscard]] std::span<const Side> sides() const { return sides_of(recipe_->cameras); }
    [[nodiscard]] std::size_t size() const { return pairs_.size(); }
    [[nodiscard]] std::size_t faults() const { return faults_; }

    /// Any number will do, since the pairs come round again.
    const Pair& operator[](std::size_t number) const { return pairs_[number % pairs_.size()]; }

    /// Throws `Error` unless this is the right result for that pair.
    void verify(std::size_t number, const Result& result) const;

private:
    [[nodiscard]] Pair load(std::size_t index, const Allocate& allocate, Inspector& judge) const;

    const Recording& recording_;
    SharedRecipe recipe_;
    std::vector<Pair> pairs_;
    std::size_t faults_ = 0;
};

}  // namespace oresight::bench
