#pragma once

#include <span>

#include "service/sources/frame_layout.hpp"

namespace oresight {

/// Where a command gets its patterns from.
enum class NamesFrom { recipe, options };

/// Shows pictures that are being ignored, and the setting that would take them. `frames` are the paths of
/// some that are taken.
std::string advice_on_strays(const FrameLayout& layout, std::span<const std::string> strays,
                             std::span<const std::string> frames, NamesFrom source);

/// Where other patterns would pair most of those among `files` that lack a partner. Otherwise it is empty.
std::string advice_on_pairing(const FrameLayout& layout, std::span<const WatchedFile> files,
                              NamesFrom source);

}  // namespace oresight
