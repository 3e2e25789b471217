#pragma once

#include <optional>
#include <variant>

#include "service/domain/evidence.hpp"
#include "service/pipeline/engine.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight {

/// What a worker made of one frame.
struct Finding {
    std::variant<Engine::Measured, Fault> outcome;
    Size size;
    /// Set where the lane keeps evidence and the frame had any bytes.
    std::shared_ptr<Evidence> evidence;
    /// The same for a pair that is a preview. It takes no room from the evidence.
    std::shared_ptr<Evidence> preview;
};

/// The frames of one trigger, from the first one's arrival to the result.
struct Pair {
    struct Half {
        std::string origin;
        Clock::time_point arrival;
        std::optional<Finding> finding;
    };

    std::string id;
    SharedRecipe recipe;
    Each<Side, std::optional<Half>> halves;
    /// Set where pairing gave up on it.
    std::optional<Fault> fault;
    bool is_stale = false;
    /// Its stone passed the cameras no sooner. Deadlines run from here.
    Clock::time_point earliest = Clock::time_point::max();
    /// These two are settled before a worker sees the pair.
    bool is_sample = false;
    bool is_preview = false;
    std::vector<Receipt> receipts;

    /// Takes all of the frame but its `fetch`.
    void add(Frame& frame);
    /// A partner that came too late has receipts to settle, but no frames and no result of its own.
    [[nodiscard]] bool is_late_partner() const { return !recipe; }
    [[nodiscard]] bool is_inspected() const;
    [[nodiscard]] bool has_usable_frame(Side side) const;
    [[nodiscard]] Clock::time_point first_arrival() const;
    [[nodiscard]] Clock::time_point last_arrival() const;
    /// Only once it `is_inspected`.
    [[nodiscard]] Result result() const;
};

}  // namespace oresight
