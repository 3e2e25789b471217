#pragma once

#include "service/pieces/lit_rows.hpp"
#include "service/pieces/outline_traits.hpp"

namespace oresight {

/// Where a camera shows the front one's cells.
struct CellShift {
    int right = 0;
    int down = 0;
    bool is_mirrored = false;
};

/// Measures the colour and the texture of pieces. It keeps its memory from one to the next.
class SurfaceGauge {
public:
    /// The region outlives the calls to `measure` that follow.
    void take_on(const Region& region, const Ellipse& ellipse);
    void measure(const LitRows& rows, CellShift shift, std::span<float, surface_traits> traits);

private:
    /// A byte for each cell of the region's box and some around it, row by row. It is 0 outside the core.
    using Plane = std::vector<std::uint8_t>;
    using Histogram = std::array<std::uint32_t, 256>;

    struct Spread {
        double mean = 0;
        double deviation = 0;
    };

    [[nodiscard]] std::size_t index_of(int column, std::int64_t row) const;
    void gather(const LitRows& rows, CellShift shift);
    [[nodiscard]] Spread spread_of(const Plane& plane, double noise) const;
    [[nodiscard]] double correlation(const Plane& one, Spread of_one, const Plane& other,
                                     Spread of_other) const;
    [[nodiscard]] double texture(Aspect aspect, std::size_t scale) const;

    const Region* region_ = nullptr;
    std::size_t pitch_ = 0;
    /// Of each plane, which has spare bytes beyond.
    std::size_t size_ = 0;
    Plane inside_;
    /// 255 on the cells that lie clear of the rim, whose colours are mixed with the background's.
    Plane core_;
    double cells_ = 0;
    /// How many pairs of them there are at each scale of texture.
    std::array<double, 2> pairs_{};
    Plane outwards_;
    Spread outwards_spread_;
    std::array<Plane, 4> shades_;
    std::array<double, 4> noise_{};
    std::array<Histogram, 4> histograms_{};
};

}  // namespace oresight
