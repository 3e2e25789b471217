// Highway's include guard, which opens again for each instruction set.
#if defined(ORESIGHT_COLOUR_TESTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORESIGHT_COLOUR_TESTS_INL
#undef ORESIGHT_COLOUR_TESTS_INL
#else
#define ORESIGHT_COLOUR_TESTS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstring>

#include "kernels/cpu/bit_row-inl.hpp"
#include "kernels/model.hpp"

HWY_BEFORE_NAMESPACE();
namespace oresight::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

struct Screening {
    Word in_box = 0;
    Word past_threshold = 0;
};

/// Tests the colours of 64 adjacent pixels at a time.
class ColourTests {
public:
    /// How many bytes after the 64 pixels may be loaded.
    static constexpr std::ptrdiff_t overread = 16;

    ColourTests(const Model& model, ChannelOrder order)
        : cube_(model.cube.words().data()),
          is_rgb_(order == ChannelOrder::rgb),
          low_(in_frame_order(model.cube.low())),
          high_(in_frame_order(model.cube.high())),
          sampled_byte_(model.sampling.byte_in(order)),
          // Inverting both sides turns "below" into "above".
          inversion_(model.sampling.polarity == Polarity::below ? 255 : 0),
          threshold_(model.sampling.threshold ^ inversion_) {}

    /// The tests that need no table: the cube's bounding box, and the presence threshold.
    template <bool WithBox, bool WithThreshold>
    HWY_INLINE Screening screen(const std::uint8_t* pixels) const {
        const Bytes d;
        Screening result;
        for (std::size_t x = 0; x < word_pixels; x += hn::Lanes(d)) {
            hn::Vec<Bytes> first;
            hn::Vec<Bytes> second;
            hn::Vec<Bytes> third;
            hn::LoadInterleaved3(d, pixels + x * bytes_per_pixel, first, second, third);
            if constexpr (WithBox) {
                const auto excess = hn::Or3(outside(first, 0), outside(second, 1), outside(third, 2));
                result.in_box |= bits_of(d, hn::Eq(excess, hn::Zero(d))) << x;
            }
            if constexpr (WithThreshold) {
                const auto sampled = sampled_byte_ == 0 ? first : sampled_byte_ == 1 ? second : third;
                const auto past = hn::Gt(hn::Xor(sampled, hn::Set(d, inversion_)), hn::Set(d, threshold_));
                result.past_threshold |= bits_of(d, past) << x;
            }
        }
        return result;
    }

    /// Those of the `candidates` whose colour the cube lists.
    HWY_INLINE Word in_cube(const std::uint8_t* pixels, Word candidates) const {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
        if (hwy::PopCount(candidates) > 8) return gather(pixels, candidates);
#endif
        Word hits = 0;
        for (; candidates != 0; candidates &= candidates - 1) {
            const std::size_t x = hwy::Num0BitsBelowLS1Bit_Nonzero64(candidates);
            const std::uint8_t* pixel = pixels + x * bytes_per_pixel;
            const std::uint32_t colour =
                Colour{pixel[is_rgb_ ? 2 : 0], pixel[1], pixel[is_rgb_ ? 0 : 2]}.packed();
            hits |= Word{cube_[colour / 32] >> (colour % 32) & 1U} << x;
        }
        return hits;
    }

private:
    using Bytes = hn::CappedTag<std::uint8_t, word_pixels>;
    using Pixel = std::array<std::uint8_t, bytes_per_pixel>;

    [[nodiscard]] Pixel in_frame_order(Colour colour) const {
        return is_rgb_ ? Pixel{colour.red, colour.green, colour.blue}
                       : Pixel{colour.blue, colour.green, colour.red};
    }

    template <typename D>
    static HWY_INLINE Word bits_of(D d, hn::Mask<D> mask) {
        std::array<std::uint8_t, sizeof(Word)> bytes{};
        hn::StoreMaskBits(d, mask, bytes.data());
        Word bits = 0;
        std::memcpy(&bits, bytes.data(), sizeof bits);
        return bits;
    }

    /// Zero where the values lie within the box on that channel.
    [[nodiscard]] HWY_INLINE hn::Vec<Bytes> outside(hn::Vec<Bytes> values, std::size_t channel) const {
        const Bytes d;
        const auto extent = static_cast<std::uint8_t>(high_[channel] - low_[channel]);
        return hn::SaturatedSub(hn::Sub(values, hn::Set(d, low_[channel])), hn::Set(d, extent));
    }

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    HWY_INLINE Word gather(const std::uint8_t* pixels, Word candidates) const {
        const hn::ScalableTag<std::uint32_t> d;
        const hn::Repartition<std::uint8_t, decltype(d)> d8;
        const hn::RebindToSigned<decltype(d)> signed_d;
        // Each 16-byte block gets four pixels, then spreads them over its four lanes.
        alignas(64) static constexpr std::array<std::uint32_t, 16> blocks{0, 1, 2, 0, 3, 4,  5,  0,
                                                                          6, 7, 8, 0, 9, 10, 11, 0};
        alignas(16) static constexpr std::array<std::uint8_t, 16> from_bgr{0, 1, 2, 128, 3, 4,  5,  128,
                                                                           6, 7, 8, 128, 9, 10, 11, 128};
        alignas(16) static constexpr std::array<std::uint8_t, 16> from_rgb{2, 1, 0, 128, 5,  4,  3, 128,
                                                                           8, 7, 6, 128, 11, 10, 9, 128};
        const auto to_blocks = hn::SetTableIndices(d, blocks.data());
        const auto to_lanes = hn::LoadDup128(d8, is_rgb_ ? from_rgb.data() : from_bgr.data());
        const Word group = (Word{1} << hn::Lanes(d)) - 1;
        Word hits = 0;
        for (std::size_t x = 0; x < word_pixels; x += hn::Lanes(d)) {
            if ((candidates >> x & group) == 0) continue;
            const auto raw = hn::BitCast(d, hn::LoadU(d8, pixels + x * bytes_per_pixel));
            const auto blocked = hn::BitCast(d8, hn::TableLookupLanes(raw, to_blocks));
            const auto colours = hn::BitCast(d, hn::TableLookupBytesOr0(blocked, to_lanes));
            const auto words = hn::GatherIndex(d, cube_, hn::BitCast(signed_d, hn::ShiftRight<5>(colours)));
            const auto shifted = hn::Shr(words, hn::And(colours, hn::Set(d, 31)));
            hits |= bits_of(d, hn::TestBit(shifted, hn::Set(d, 1))) << x;
        }
        return hits & candidates;
    }
#endif

    const std::uint32_t* cube_;
    bool is_rgb_;
    Pixel low_;
    Pixel high_;
    int sampled_byte_;
    std::uint8_t inversion_;
    std::uint8_t threshold_;
};

}  // namespace oresight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
