#pragma once

#include "service/base/files.hpp"
#include "service/base/names.hpp"
#include "service/base/time.hpp"

namespace oresight {

/// What becomes of a watched file once its result is safe.
enum class AfterResult { keep, move, remove };
template <>
inline constexpr auto names_of<AfterResult> = spelled("keep", "move", "delete");

struct WatchSettings {
    Path root;
    AfterResult after = AfterResult::keep;
    Milliseconds settle{250};
    /// Scans all the time, as it does by itself on a network share.
    bool always_poll = false;

    friend bool operator==(const WatchSettings&, const WatchSettings&) = default;
};

}  // namespace oresight
