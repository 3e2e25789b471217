#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "service/base/names.hpp"
#include "service/base/time.hpp"

namespace oresight {

enum class Motion { belt, fall };
template <>
inline constexpr auto names_of<Motion> = spelled("belt", "fall");

/// How a lane's pictures lie on its material, and how that moves. Distances are along the flow, from a
/// line-scan camera's line or an area camera's last row.
struct Geometry {
    static constexpr double gravity_m_s2 = 9.81;
    static constexpr double highest_speed_m_s = 20;

    double mm_per_pixel = 1;
    double mm_per_row = 1;
    /// At distance 0.
    double speed_m_s = 1;
    Motion motion = Motion::belt;
    /// 0 where it is not known.
    double density_t_m3 = 0;

    /// Both are negative before the camera.
    [[nodiscard]] Seconds time_to(double distance_mm) const {
        const double metres = distance_mm / 1000;
        if (motion == Motion::belt) return Seconds(metres / speed_m_s);
        const double speed_there =
            std::sqrt(std::max(speed_m_s * speed_m_s + 2 * gravity_m_s2 * metres, 0.0));
        return Seconds((speed_there - speed_m_s) / gravity_m_s2);
    }
    [[nodiscard]] double distance_mm_after(Seconds time) const {
        const double gained = motion == Motion::fall ? gravity_m_s2 * time.count() : 0;
        return 1000 * (speed_m_s + gained / 2) * time.count();
    }
    [[nodiscard]] double cell_mm2(int step) const { return step * step * mm_per_pixel * mm_per_row; }
    /// The milligrams of a ball whose outline is one cell. A piece is taken for such a ball.
    [[nodiscard]] double heft(int step) const {
        return density_t_m3 * 4 / 3 / std::sqrt(std::numbers::pi) * std::pow(cell_mm2(step), 1.5);
    }
    /// Of a line-scan camera.
    [[nodiscard]] Seconds row_period() const { return Seconds(mm_per_row / 1000 / speed_m_s); }

    friend bool operator==(const Geometry&, const Geometry&) = default;
};

}  // namespace oresight
