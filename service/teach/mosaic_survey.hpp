#pragma once

#include "service/sources/recording/recording.hpp"

namespace oresight::teach {

inline constexpr std::array bayer_patterns{SingleChannel::bayer_rg, SingleChannel::bayer_gr,
                                           SingleChannel::bayer_gb, SingleChannel::bayer_bg};

/// The same mosaic with red and blue changing places.
SingleChannel with_red_and_blue_swapped(SingleChannel pattern);

/// What one camera's files with one channel say of their Bayer pattern. The two greens of a cell agree, which
/// shows where they are. Nothing in a mosaic tells red from blue.
class MosaicSurvey {
public:
    /// Looks at up to `most` pairs, and gives `also` each mosaic as a payload.
    MosaicSurvey(const Recording& recording, Side side, Decoding decoding, std::size_t most,
                 const std::function<void(Payload)>& also = {});

    [[nodiscard]] bool has_frames() const { return has_frames_; }
    /// False where its greens are clearly elsewhere.
    [[nodiscard]] bool allows(SingleChannel pattern) const;
    /// The two patterns that it allows, where it rules out the others.
    [[nodiscard]] std::optional<std::array<SingleChannel, 2>> candidates() const;
    /// The shares of red, green and blue in all the light, under that pattern.
    [[nodiscard]] std::array<double, 3> tint(SingleChannel pattern) const;

private:
    void add(Bytes mosaic, Size size);

    bool has_frames_ = false;
    /// Of each place in a cell, row by row.
    std::array<double, 4> sums_{};
    /// How far the places differ on the falling diagonal, and on the rising one.
    std::array<double, 2> differences_{};
};

/// Fills in the patterns that a lesson leaves open, and says so in `notes`. Throws `Error` for a stated one
/// that the frames contradict.
Decoding with_bayer_patterns(Decoding decoding, const Recording& recording, std::vector<std::string>& notes);

}  // namespace oresight::teach
