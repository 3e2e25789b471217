// Each sum runs over a whole plane in whole numbers, which the compiler turns into vector code.

#include "service/pieces/surface_gauge.hpp"

#include <numeric>

namespace oresight {
namespace {

/// How far apart the cells of a texture's pairs are.
constexpr std::array<std::size_t, 2> texture_scales{1, 3};
constexpr std::size_t vector_bytes = 16;

/// For each aspect, what rounding, compression and a change of light can do to a cell. Less counts for
/// little. A level of blue or red is the more of a tint, the darker the piece is.
std::array<double, 4> noise_at(double mean_brightness) {
    const double tint = std::max(3.0, std::pow(330 / mean_brightness, 2));
    return {1, tint, tint, 6};
}

/// In parts that cannot overflow.
template <typename Term>
double sum_over(std::size_t size, Term term) {
    constexpr std::size_t part = 32768;
    double total = 0;
    for (std::size_t start = 0; start < size; start += part) {
        int sum = 0;
        for (std::size_t at = start, end = std::min(start + part, size); at < end; ++at) sum += term(at);
        total += sum;
    }
    return total;
}

double sum_of(const std::uint8_t* plane, std::size_t size) {
    return sum_over(size, [=](std::size_t at) { return plane[at]; });
}

double dot(const std::uint8_t* one, const std::uint8_t* other, std::size_t size) {
    return sum_over(size, [=](std::size_t at) { return std::int16_t{one[at]} * std::int16_t{other[at]}; });
}

std::pair<int, int> ends_of(const std::uint8_t* plane, const std::uint8_t* core, std::size_t size) {
    std::uint8_t least = 255;
    std::uint8_t most = 0;
    for (std::size_t at = 0; at < size; ++at) {
        const std::uint8_t level = plane[at];
        const std::uint8_t or_top = level | static_cast<std::uint8_t>(~core[at]);
        least = or_top < least ? or_top : least;
        most = level > most ? level : most;
    }
    return {least, most};
}

/// The levels that some rising shares of the cells lie beyond, coming from the end at `level`.
template <std::size_t Count>
std::array<double, Count> levels_past(std::array<double, Count> shares,
                                      const std::array<std::uint32_t, 256>& histogram, double cells,
                                      int level, int direction) {
    std::uint32_t passed = 0;
    for (double& share : shares) {
        const double wanted = share * cells;
        for (const auto whole = static_cast<std::uint32_t>(wanted);
             passed + histogram.begin()[level] <= whole; level += direction) {
            passed += histogram.begin()[level];
        }
        share = level + direction * ((wanted - passed) / histogram.begin()[level] - 0.5);
    }
    return shares;
}

}  // namespace

std::size_t SurfaceGauge::index_of(int column, std::int64_t row) const {
    const cv::Point place = region_->place_of(column, row);
    return static_cast<std::size_t>(place.y) * pitch_ + static_cast<std::size_t>(place.x);
}

void SurfaceGauge::take_on(const Region& region, const Ellipse& ellipse) {
    constexpr int fewest_in_a_core = 6;
    region_ = &region;
    pitch_ = static_cast<std::size_t>(region.extent().width()) + texture_scales.back();
    size_ = round_up(static_cast<std::size_t>(region.extent().height() + 1) * pitch_, vector_bytes);
    for (Plane* plane : {&inside_, &core_, &outwards_}) {
        plane->assign(size_ + texture_scales.back() * pitch_, 0);
    }
    for (const auto& [row, run] : region.runs()) {
        std::fill_n(&inside_[index_of(run.first, row)], run.end - run.first, 255);
    }

    const std::uint8_t* __restrict inside = inside_.data();
    std::uint8_t* __restrict core = core_.data();
    for (std::size_t at = pitch_, pitch = pitch_, end = size_; at < end; ++at) {
        core[at] = inside[at] & inside[at - 1] & inside[at + 1] & inside[at - pitch] & inside[at + pitch];
    }
    if (sum_of(core, size_) < 255 * fewest_in_a_core) std::copy_n(inside, size_, core);
    cells_ = sum_of(core, size_) / 255;
    std::ranges::transform(texture_scales, pairs_.begin(), [&, pitch = pitch_](std::size_t apart) {
        return sum_over(size_, [=](std::size_t at) {
            return static_cast<std::uint8_t>((core[at] & core[at + apart] & 1) +
                                             (core[at] & core[at + apart * pitch] & 1));
        });
    });

    const auto right = static_cast<std::complex<float>>(ellipse.right);
    for (const auto& [row, run] : region.runs()) {
        const cv::Point2d first = cv::Point2d(region.place_of(run.first, row)) - ellipse.centre;
        auto place = static_cast<std::complex<float>>(first.x * ellipse.right + first.y * ellipse.down);
        std::uint8_t* outwards = outwards_.data();
        for (std::size_t at = index_of(run.first, row), end = at + run.end - run.first; at < end;
             ++at, place += right) {
            const float squared = place.real() * place.real() + place.imag() * place.imag();
            outwards[at] = core[at] & static_cast<std::uint8_t>(std::min(32 * squared, 255.0F));
        }
    }
    outwards_spread_ = spread_of(outwards_, 1);
}

void SurfaceGauge::gather(const LitRows& rows, CellShift shift) {
    const ShadeScales& scales = ShadeScales::get();
    std::array<std::uint8_t*, 4> planes{};
    for (std::size_t aspect = 0; aspect < planes.size(); ++aspect) {
        shades_[aspect].assign(core_.size(), 0);
        planes[aspect] = shades_[aspect].data();
    }
    histograms_ = {};
    const std::uint8_t* core = core_.data();
    for (const auto& [row, run] : region_->runs()) {
        const std::span<const Swatch> swatches = rows[row - shift.down];
        const int last = static_cast<int>(swatches.size()) - 1;
        // The rim is left out at both ends, so that the test within seldom goes the other way.
        std::size_t at = index_of(run.first, row);
        std::size_t end = at + run.end - run.first;
        int column = run.first - shift.right;
        for (; at < end && core[at] == 0; ++at) ++column;
        while (end > at && core[end - 1] == 0) --end;
        const int direction = shift.is_mirrored ? -1 : 1;
        for (column = shift.is_mirrored ? last - column : column; at < end; column += direction, ++at) {
            if (core[at] == 0) continue;
            const Shade shade = scales.of(swatches.begin()[std::clamp(column, 0, last)]);
            for (std::size_t aspect = 0; aspect < shade.size(); ++aspect) {
                planes[aspect][at] = shade[aspect];
                ++histograms_[aspect][shade[aspect]];
            }
        }
    }
}

SurfaceGauge::Spread SurfaceGauge::spread_of(const Plane& plane, double noise) const {
    const double mean = sum_of(plane.data(), size_) / cells_;
    return {mean, std::sqrt(dot(plane.data(), plane.data(), size_) / cells_ - mean * mean + noise * noise)};
}

double SurfaceGauge::correlation(const Plane& one, Spread of_one, const Plane& other, Spread of_other) const {
    return (dot(one.data(), other.data(), size_) / cells_ - of_one.mean * of_other.mean) /
           (of_one.deviation * of_other.deviation);
}

double SurfaceGauge::texture(Aspect aspect, std::size_t scale) const {
    const auto differences = [&, core = core_.data(), levels = shades_[aspect].data()](std::size_t apart) {
        return sum_over(size_, [=](std::size_t at) {
            const std::uint8_t here = levels[at] & core[at + apart];
            const std::uint8_t there = levels[at + apart] & core[at];
            return std::abs(here - there);
        });
    };
    const std::size_t apart = texture_scales[scale];
    return std::log(noise_[aspect] +
                    (differences(apart) + differences(apart * pitch_)) / std::max(pairs_[scale], 1.0));
}

// In the order of `describe_traits`.
void SurfaceGauge::measure(const LitRows& rows, CellShift shift, std::span<float, surface_traits> traits) {
    gather(rows, shift);
    noise_ = noise_at(sum_of(shades_[brightness].data(), size_) / cells_);
    auto add = [next = traits.begin()](auto... values) mutable {
        ((*next++ = static_cast<float>(values)), ...);
    };
    std::array<Spread, 4> spreads{};
    for (std::size_t aspect = 0; aspect < spreads.size(); ++aspect) {
        const Plane& plane = shades_[aspect];
        const auto [least, most] = ends_of(plane.data(), core_.data(), size_);
        const auto low = levels_past(std::array{0.02, 0.12, 0.5}, histograms_[aspect], cells_, least, 1);
        const auto high = levels_past(std::array{0.02, 0.12}, histograms_[aspect], cells_, most, -1);
        const Spread spread = spreads[aspect] = spread_of(plane, noise_[aspect]);
        add(spread.mean, std::log(spread.deviation), low[0], low[1], low[2], high[1], high[0],
            correlation(plane, spread, outwards_, outwards_spread_));
    }
    for (const auto& [one, other] : {std::pair(brightness, blueness),
                                     {brightness, redness},
                                     {blueness, redness},
                                     {brightness, graininess}}) {
        add(correlation(shades_[one], spreads[one], shades_[other], spreads[other]));
    }
    const double fine = texture(brightness, 0);
    const double coarse = texture(brightness, 1);
    add(fine, coarse);
    for (const Aspect tint : {blueness, redness}) add(texture(tint, 0), texture(tint, 1));
    constexpr double grain_a_nat = 52;
    add(spreads[graininess].mean / grain_a_nat - fine, fine - coarse,
        coarse - std::log(spreads[brightness].deviation));
}

}  // namespace oresight
