#pragma once

#include <optional>
#include <variant>

#include "service/domain/evidence.hpp"
#include "service/health/outline.hpp"
#include "service/pieces/seam_joiner.hpp"
#include "service/pipeline/engine.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight {

/// What a worker made of one frame.
struct Finding {
    std::variant<Engine::Measured, Fault> outcome;
    Size size;
    /// Set where the lane's health is watched.
    health::Outline outline{};
    /// Set where the lane keeps evidence and the frame had any bytes.
    std::shared_ptr<Evidence> evidence;
    /// The same for a pair that is a preview. It takes no room from the evidence.
    std::shared_ptr<Evidence> preview;
    /// Set for a stream's strip.
    std::optional<StripEnds> ends;
};

/// What the two frames of a pair share. The first of them settles it.
struct Treatment {
    enum class Fate { open, inspected, shed };

    SharedRecipe recipe;
    bool is_sample = false;
    bool is_preview = false;
    /// A stream's preview has several strips.
    bool ends_preview = false;
    /// The only part that changes, under the lane's lock.
    Fate fate = Fate::open;
};

/// A frame in a lane.
struct Half {
    Frame frame;
    std::shared_ptr<Treatment> treatment;
    std::optional<Finding> finding;
};
using SharedHalf = std::shared_ptr<Half>;

/// The frames that pairing has found to be one trigger's. It has at least one.
struct Pair {
    Each<Side, SharedHalf> halves;
    /// Set where pairing gave up on it.
    std::optional<Fault> fault;
    /// Its only frame came after its pair's fault, and so has a receipt to settle but no result.
    bool is_late_partner = false;
    /// Its frames share a name, but their times say that they show two stones.
    bool is_doubtful = false;
    /// For a strip that has joined a stream: how many strips before it the pieces that it lists depend on,
    /// and how many those that are still to come do.
    struct Reach {
        int listed = 0;
        int open = 0;
    };
    std::optional<Reach> reach;
    /// Counts a lane's streams from 1. Their closing results have it too.
    std::uint64_t stream = 0;

    [[nodiscard]] const Half& any_half() const {
        return *halves[halves[Side::front] ? Side::front : Side::back];
    }
    [[nodiscard]] const Treatment& treatment() const { return *any_half().treatment; }
    /// Its stone is gone, or has been judged before.
    [[nodiscard]] bool is_stale() const;
    [[nodiscard]] bool is_inspected() const;
    [[nodiscard]] Clock::time_point exposure() const;
    /// The earlier of its frames', where a stated one goes first.
    [[nodiscard]] Timestamp stamp() const;
    [[nodiscard]] Clock::time_point last_arrival() const;
    // These only once it `is_inspected`.
    /// Why it can have no verdict.
    [[nodiscard]] std::optional<Fault> obstacle() const;
    /// Empty for the back of a lane with one camera.
    [[nodiscard]] const Inspected& inspected(Side side) const;
    [[nodiscard]] std::string backend() const;
    /// As a pair that stands alone.
    [[nodiscard]] Result result() const;
};

/// A pair with what became of it. A late partner has no result.
struct Judged {
    Pair pair;
    std::optional<Result> result;
};

/// For an inspected pair that is no part of a stream.
Judged judged_alone(Pair pair);

}  // namespace oresight
