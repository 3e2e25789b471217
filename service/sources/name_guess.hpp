#pragma once

#include <span>

#include "service/domain/file_names.hpp"

namespace oresight {

struct NameGuess {
    FileNames names;
    /// How many of the ids then have exactly one file from each camera.
    std::size_t pairs = 0;
    /// The names do not say which camera is the front one.
    bool may_be_swapped = false;
};

/// The patterns that make the most pairs of these pictures, if any do.
std::optional<NameGuess> guess_names(std::span<const std::string> paths, int cameras);

/// A pattern for pictures that differ from this one only in their numbers.
NamePattern pattern_like(std::string_view path);

}  // namespace oresight
