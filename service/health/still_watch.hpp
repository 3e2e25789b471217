#pragma once

#include <bitset>

#include "service/health/ailment.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight::health {

/// Glances at every frame of one camera, for what needs no baseline. One thread at a time uses it.
class StillWatch {
public:
    struct Signs {
        bool is_black = false;
        bool is_frozen = false;
        /// This frame is black where none should be, whether or not that is an alarm yet.
        bool is_blank = false;
        /// Nearly every frame has hits, as it would with a speck in view.
        bool always_hits = false;
    };

    /// Where the empty chute is known to be black, black frames say little, and it takes many more.
    Signs note(const ImageView& frame, const Recipe& recipe, Measurement measured, bool chute_is_black);

private:
    struct Fingerprint {
        Measurement measured;
        std::uint64_t quick_digest = 0;
        std::uint64_t digest = 0;
    };

    bool is_repeat(const Raster& rows, Measurement measured);

    /// A grabber that has stalled may hand out its two or three buffers in turn.
    std::array<Fingerprint, 3> recent_{};
    Streak noisy_;
    Streak black_;
    Streak frozen_;
    std::bitset<32> had_hits_;
};

/// The highest mean level of a frame that is black.
inline constexpr double black_level = 2;

}  // namespace oresight::health
