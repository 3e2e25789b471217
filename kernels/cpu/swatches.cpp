// Highway compiles this file once for each instruction set.
#include "kernels/cpu/swatches.hpp"

#include <array>
#include <memory>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/swatches.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oresight::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

int take_whole_vectors(const ImageView& /*frame*/, int /*step*/, int /*row*/, Swatch* /*swatches*/) {
    return 0;
}

#else

namespace hn = hwy::HWY_NAMESPACE;

using Pixels = hn::CappedTag<std::uint8_t, 64>;
using Pairs = hn::RepartitionToWide<Pixels>;
using Fours = hn::RepartitionToWide<Pairs>;

/// One channel of 2x2 blocks, with a block in each lane.
struct Blocks {
    HWY_INLINE Blocks(hn::Vec<Pixels> upper, hn::Vec<Pixels> lower)
        : a(hn::And(hn::BitCast(Pairs(), upper), hn::Set(Pairs(), 255))),
          b(hn::ShiftRight<8>(hn::BitCast(Pairs(), upper))),
          c(hn::And(hn::BitCast(Pairs(), lower), hn::Set(Pairs(), 255))),
          d(hn::ShiftRight<8>(hn::BitCast(Pairs(), lower))) {}

    [[nodiscard]] HWY_INLINE hn::Vec<Pairs> sum() const { return hn::Add(hn::Add(a, b), hn::Add(c, d)); }
    [[nodiscard]] HWY_INLINE hn::Vec<Pairs> grain() const {
        return hn::Add(hn::Add(apart(a, b), apart(c, d)), hn::Add(apart(a, c), apart(b, d)));
    }
    static HWY_INLINE hn::Vec<Pairs> apart(hn::Vec<Pairs> one, hn::Vec<Pairs> other) {
        return hn::Or(hn::SaturatedSub(one, other), hn::SaturatedSub(other, one));
    }

    hn::Vec<Pairs> a, b, c, d;
};

template <int Shift, typename Tag>
HWY_INLINE hn::Vec<Tag> rounded_mean(Tag tag, hn::Vec<Tag> sums) {
    return hn::Min(hn::ShiftRight<Shift>(hn::Add(sums, hn::Set(tag, (1U << Shift) / 2))), hn::Set(tag, 255));
}

template <int Shift>
HWY_INLINE hn::Vec<Fours> mean_of_two(hn::Vec<Pairs> blocks) {
    const auto both = hn::BitCast(Fours(), blocks);
    return rounded_mean<Shift>(Fours(), hn::ShiftRight<16>(hn::Add(both, hn::ShiftLeft<16>(both))));
}

/// Returns how many swatches it took.
int take_whole_vectors(const ImageView& frame, int step, int row, Swatch* swatches) {
    const int lanes = static_cast<int>(hn::Lanes(Pixels()));
    const int y = swatch_row(row, step);
    // The hardware prefetcher cannot guess that rows are skipped.
    const std::ptrdiff_t ahead = y + step + 1 < frame.size.height ? step * frame.stride : 0;
    int x = 0;
    for (; x + lanes <= frame.size.width; x += lanes) {
        const auto load = [&](int at, std::array<hn::Vec<Pixels>, 3>& channels) HWY_ATTR {
            const std::uint8_t* pixels = frame.row(at) + std::ptrdiff_t{x} * bytes_per_pixel;
            for (int line = 0; line < lanes * bytes_per_pixel; line += 64) {
                hwy::Prefetch(pixels + ahead + line);
            }
            hn::LoadInterleaved3(Pixels(), pixels, channels[0], channels[1], channels[2]);
        };
        std::array<hn::Vec<Pixels>, 3> upper;
        std::array<hn::Vec<Pixels>, 3> lower;
        load(y, upper);
        load(y + 1, lower);
        const Blocks green(upper[1], lower[1]);
        auto blue = Blocks(upper[0], lower[0]).sum();
        auto red = Blocks(upper[2], lower[2]).sum();
        if (frame.order == ChannelOrder::rgb) std::swap(blue, red);
        if (step == 2) {
            const Pairs d;
            hn::StoreInterleaved2(
                hn::Or(rounded_mean<2>(d, blue), hn::ShiftLeft<8>(rounded_mean<2>(d, green.sum()))),
                hn::Or(rounded_mean<2>(d, red), hn::ShiftLeft<8>(rounded_mean<0>(d, green.grain()))), d,
                reinterpret_cast<std::uint16_t*>(swatches + x / 2));
        } else {
            const auto low = hn::Or(mean_of_two<3>(blue), hn::ShiftLeft<8>(mean_of_two<3>(green.sum())));
            const auto high = hn::Or(mean_of_two<3>(red), hn::ShiftLeft<8>(mean_of_two<1>(green.grain())));
            hn::StoreU(hn::Or(low, hn::ShiftLeft<16>(high)), Fours(),
                       reinterpret_cast<std::uint32_t*>(swatches + x / 4));
        }
    }
    return x / step;
}

#endif

}  // namespace

void take_rows(const ImageView& frame, int step, int row, std::span<Swatch> swatches) {
    const int columns = frame.size.width / step;
    for (Swatch* next = swatches.data(); next < std::to_address(swatches.end()); next += columns, ++row) {
        for (int column = take_whole_vectors(frame, step, row, next); column < columns; ++column) {
            next[column] = swatch_at(frame, column, row, step);
        }
    }
}

}  // namespace oresight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oresight::cpu {

HWY_EXPORT(take_rows);

void take_swatches(const ImageView& frame, int step, int first_row, std::span<Swatch> swatches) {
    HWY_DYNAMIC_DISPATCH(take_rows)(frame, step, first_row, swatches);
}

}  // namespace oresight::cpu
#endif
