#pragma once

#include "service/sources/recording/recording.hpp"

namespace oresight::teach {

/// Files of 16 bits that show pieces, and leave the top bits of the stated `bit_depth` empty.
struct SpareBits {
    /// The least of the usual depths that holds them.
    int bit_depth = 0;
    /// As they are read now.
    int brightest = 0;

    /// No pieces can be found in them.
    [[nodiscard]] bool are_nearly_black() const;
    /// `key` is the setting's name, with what parts it from its value.
    [[nodiscard]] std::string advice(std::string_view key, int stated) const;
};

/// Reads a sample of the recording, and only one frame of most that are right.
std::optional<SpareBits> find_spare_bits(const Recording& recording, Side side, const Decoding& decoding);

/// The advice for the first camera whose frames are nearly black for that reason. Otherwise it is empty.
std::string advice_on_black_frames(const Recording& recording, const Decoding& decoding,
                                   std::string_view key);

}  // namespace oresight::teach
