#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/class_cube.hpp"
#include "service/base/names.hpp"
#include "service/base/time.hpp"

namespace oresight {

/// PLCs know these by their place, so a new one goes last. A piece is only accepted or rejected.
enum class Decision { accept, reject, empty, fault, mixed };
template <>
inline constexpr auto names_of<Decision> = spelled("accept", "reject", "empty", "fault", "mixed");

/// Counted pixels of both cameras, by class.
using ClassCounts = std::array<std::uint32_t, most_classes>;
/// In the order of their numbers, which is alphabetical. Null where the cube has no classes.
using ClassNames = std::shared_ptr<const std::vector<std::string>>;

/// The air that is planned for a piece.
struct Shot {
    /// Counted from 0.
    int first_nozzle = 0;
    int last_nozzle = 0;
    /// After its frame's last row was taken.
    Microseconds open{};
    Microseconds length{};

    friend bool operator==(const Shot&, const Shot&) = default;
};

/// What the accept limits judge. Places and sizes are in pixels, and `area` is in cells.
struct Piece {
    int x = 0;
    int y = 0;
    int left = 0;
    int top = 0;
    int width = 0;
    int height = 0;
    std::uint32_t area = 0;
    std::uint32_t sum_front = 0;
    std::uint32_t sum_back = 0;
    /// The pixels that its cells hold, in all cameras.
    std::uint32_t surface = 0;
    ClassCounts classes{};
    /// It may go on beyond what was seen of it.
    bool is_cut = false;
    Decision decision = Decision::empty;
    /// A classifier sets these three. It may be like nothing that was taught, and then scores 0.
    bool is_unknown = false;
    int class_number = 0;
    /// From 0 to 1, and above a half where it is most like an accepted class.
    double score = 0;
    /// A lane's nozzles set these two. A repeat also shows in another frame, and is counted there.
    std::optional<Shot> shot;
    bool is_repeat = false;

    [[nodiscard]] std::uint32_t sum() const { return sum_front + sum_back; }
    [[nodiscard]] double grade() const { return share_of(sum()); }
    [[nodiscard]] double share_of(std::uint32_t pixels) const {
        return surface == 0 ? 0 : static_cast<double>(pixels) / surface;
    }

    /// It is most likely the edge of a neighbour, where a frame is meant to show one stone.
    [[nodiscard]] bool is_sliver_beside(const Piece& stone) const { return is_cut && 2 * area < stone.area; }

    friend bool operator==(const Piece&, const Piece&) = default;
};

inline constexpr std::string_view unknown_class = "unknown";

inline constexpr std::size_t most_pieces = 20'000;

}  // namespace oresight
