#pragma once

#include <chrono>

#include "service/domain/names.hpp"

namespace oresight::health {

/// Each is an alarm's name. The gravest come first.
enum class Ailment {
    camera_dead,
    cameras_silent,
    wrong_bit_depth,
    camera_dark,
    camera_frozen,
    camera_blind,
    camera_grey,
    cameras_out_of_step,
    reference_lost,
    light_changed,
    mostly_faults,
    pieces_missed,
    mostly_unknown,
    accept_rate_low,
    pieces_unseen,
    camera_dim,
    camera_blurred,
    camera_saturated,
    background_bright,
    stuck_hits,
    hits_while_empty
};

/// The lane is then not ready, and its results are suspect.
constexpr bool stops_lane(Ailment ailment) {
    return ailment <= Ailment::mostly_faults;
}

constexpr bool is_of_one_camera(Ailment ailment) {
    using enum Ailment;
    return ailment != cameras_silent && ailment != cameras_out_of_step && ailment != reference_lost &&
           ailment != mostly_faults && ailment != mostly_unknown && ailment != accept_rate_low;
}

}  // namespace oresight::health

template <>
inline constexpr auto oresight::names_of<oresight::health::Ailment> = spelled(
    "camera_dead", "cameras_silent", "wrong_bit_depth", "camera_dark", "camera_frozen", "camera_blind",
    "camera_grey", "cameras_out_of_step", "reference_lost", "light_changed", "mostly_faults", "pieces_missed",
    "mostly_unknown", "accept_rate_low", "pieces_unseen", "camera_dim", "camera_blurred", "camera_saturated",
    "background_bright", "stuck_hits", "hits_while_empty");

namespace oresight::health {

struct Settings {
    std::chrono::seconds silence{10};
    Each<Ailment, bool> ignored{};

    friend bool operator==(const Settings&, const Settings&) = default;
};

/// Starts after `to_start` bad signs in a row, and ends after `to_end` good ones in a row.
class Streak {
public:
    bool note(bool is_bad, int to_start, int to_end) {
        against_ = is_bad == is_on_ ? 0 : against_ + 1;
        if (against_ >= (is_on_ ? to_end : to_start)) {
            is_on_ = is_bad;
            against_ = 0;
        }
        return is_on_;
    }

    [[nodiscard]] bool is_on() const { return is_on_; }

private:
    bool is_on_ = false;
    int against_ = 0;
};

}  // namespace oresight::health
