#include "service/taught/light.hpp"

#include <cmath>
#include <numeric>
#include <opencv2/core.hpp>

#include "service/codec/samples.hpp"

namespace oresight {
namespace {

/// Colour balance is steadier from probe to probe than brightness, and so has finer bins.
constexpr std::array bins_an_octave{64, 128, 128};
constexpr std::array largest_change{2.5, 1.45, 1.45};
constexpr int no_change = 128;
/// Probes within so many bins agree.
constexpr int reach = 8;
/// At least one probe in so many must.
constexpr int one_in = 6;

/// In 256ths of an octave.
int logarithm_of(std::uint8_t level) {
    static const auto logarithms = [] {
        std::array<int, 256> table{};
        for (int each = 1; each < 256; ++each) {
            table.begin()[each] = static_cast<int>(std::lround(256 * std::log2(each)));
        }
        return table;
    }();
    return logarithms[level];
}

struct Agreement {
    double bin = no_change;
    int probes = 0;
};

Agreement agreement_in(const std::array<int, 256>& histogram, int probes_in_all) {
    const auto around = [&](int middle) {
        int probes = 0;
        int sum = 0;
        for (int bin = std::max(middle - reach, 0); bin <= std::min(middle + reach, 255); ++bin) {
            probes += histogram.begin()[bin];
            sum += bin * histogram.begin()[bin];
        }
        return Agreement{static_cast<double>(sum) / std::max(probes, 1), probes};
    };
    const auto settled = [&](Agreement start) {
        for (int round = 0; round < 3; ++round) start = around(static_cast<int>(std::lround(start.bin)));
        return start;
    };
    Agreement best;
    for (int middle = 0; middle < 256; middle += reach) {
        if (const Agreement next = around(middle); next.probes > best.probes) best = next;
    }
    best = settled(best);
    // A large plain piece can outnumber the bare background. It is that where some probes show no change at
    // all.
    const Agreement unchanged = settled(around(no_change));
    const bool is_covered = one_in * unchanged.probes >= probes_in_all &&
                            std::abs(unchanged.bin - no_change) < reach / 2.0 &&
                            std::abs(best.bin - unchanged.bin) > 2 * reach;
    return is_covered ? unchanged : best;
}

// The shifts keep every product in 16 bits, so that it runs on vectors.
void scale(const std::uint8_t* __restrict levels, const std::uint16_t* __restrict gains, std::size_t count,
           std::uint8_t* __restrict scaled) {
    for (std::size_t at = 0; at < count; ++at) {
        const auto wide = static_cast<std::uint16_t>(levels[at] << 5U);
        const auto doubled = static_cast<std::int16_t>(std::uint32_t{wide} * gains[at] >> 16U);
        scaled[at] = static_cast<std::uint8_t>(
            std::min<std::int16_t>(static_cast<std::int16_t>((doubled + 1) >> 1), 255));
    }
}

}  // namespace

void Correction::apply(std::span<const Swatch> seen, Swatch* corrected) const {
    // Grain is measured on green.
    std::array<std::uint16_t, 256> pattern;
    for (std::size_t byte = 0; byte < pattern.size(); byte += sizeof(Swatch)) {
        std::ranges::copy(std::array{gains[0], gains[1], gains[2], gains[1]}, &pattern[byte]);
    }
    for (std::size_t start = 0; start < seen.size_bytes(); start += pattern.size()) {
        scale(reinterpret_cast<const std::uint8_t*>(seen.data()) + start, pattern.data(),
              std::min(pattern.size(), seen.size_bytes() - start),
              reinterpret_cast<std::uint8_t*>(corrected) + start);
    }
}

void LightMeter::count(Colour seen, Colour taught, int change) {
    const int green = logarithm_of(seen.green) - logarithm_of(taught.green);
    const std::array ratios{green, logarithm_of(seen.blue) - logarithm_of(taught.blue) - green,
                            logarithm_of(seen.red) - logarithm_of(taught.red) - green};
    const int sound_change = is_clipped(seen) ? 0 : change;
    for (std::size_t kind = 0; kind < ratios.size(); ++kind) {
        const int bin =
            std::clamp((ratios[kind] * bins_an_octave[kind] + 256 * no_change + 128) / 256, 0, 255);
        all_[kind].begin()[bin] += change;
        sound_[kind].begin()[bin] += sound_change;
    }
    count_ += change;
    sound_count_ += sound_change;
}

Correction LightMeter::correction() const {
    if (count_ == 0) return {};
    const bool is_overexposed = 2 * sound_count_ < count_;
    std::array<double, 3> changes{};
    for (std::size_t kind = 0; kind < changes.size(); ++kind) {
        const auto [bin, probes] = agreement_in((is_overexposed ? all_ : sound_)[kind], count_);
        changes[kind] = std::exp2((bin - no_change) / bins_an_octave[kind]);
        if (one_in * probes < count_ || std::max(changes[kind], 1 / changes[kind]) > largest_change[kind]) {
            return {.lighting = Lighting::lost};
        }
    }
    const auto gain = [](double change) {
        return static_cast<std::uint16_t>(std::lround(Correction::unchanged / change));
    };
    return {{gain(changes[0] * changes[1]), gain(changes[0]), gain(changes[0] * changes[2])},
            is_overexposed ? Lighting::clipped : Lighting::corrected};
}

Correction correction_for(const Rows<Swatch>& frame, const LightReference& reference) {
    LightMeter meter;
    for (const LightProbe& probe : reference.probes) {
        const std::span<const Swatch> row = frame[reference.row_of(probe, frame.size())];
        meter.add(row.begin()[reference.column_of(probe, static_cast<int>(row.size()))].colour(),
                  probe.colour);
    }
    return meter.correction();
}

std::vector<Colour> seen_at_probes(const ImageView& frame, const LightReference& reference, int step) {
    const Size grid = swatch_grid(frame.size, step);
    if (grid.pixels() == 0) return {};
    std::vector<Colour> seen(reference.probes.size());
    std::ranges::transform(reference.probes, seen.begin(), [&](const LightProbe& probe) {
        return swatch_at(frame, reference.column_of(probe, grid.width), reference.row_of(probe, grid.height),
                         step)
            .colour();
    });
    return seen;
}

Relit relit(const Picture& picture, const LightReference& reference, int step, const Allocate& allocate) {
    constexpr int borne_change = Correction::unchanged * 3 / 100;
    const ImageView& frame = picture.view;
    const std::vector<Colour> seen = seen_at_probes(frame, reference, step);
    if (seen.empty()) return {picture, Lighting::lost};
    LightMeter meter;
    for (std::size_t probe = 0; probe < seen.size(); ++probe) {
        meter.add(seen[probe], reference.probes[probe].colour);
    }
    auto [gains, lighting] = meter.correction();
    if (std::ranges::all_of(
            gains, [](int gain) { return std::abs(gain - Correction::unchanged) <= borne_change; })) {
        return {picture, lighting};
    }
    if (frame.order == ChannelOrder::rgb) std::swap(gains[0], gains[2]);
    const Raster stored = as_stored(frame);
    Samples corrected = Samples::make(frame.size, CV_8UC3, allocate);
    cv::transform(borrow(stored.first_row, frame.size, CV_8UC3, stored.stride), corrected.pixels,
                  cv::Matx33f::diag(cv::Vec3f(gains[0], gains[1], gains[2]) / float{Correction::unchanged}));
    return {{corrected.owner, frame.laid_out_alike(corrected.pixels.data, frame.size)}, lighting};
}

}  // namespace oresight
