// Highway's include guard, which opens again for each instruction set.
#if defined(ORESIGHT_COLOUR_TESTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORESIGHT_COLOUR_TESTS_INL
#undef ORESIGHT_COLOUR_TESTS_INL
#else
#define ORESIGHT_COLOUR_TESTS_INL
#endif

#include <hwy/highway.h>

#include <array>

#include "kernels/cpu/bit_row-inl.hpp"
#include "kernels/cpu/sieve.hpp"
#include "kernels/model.hpp"

HWY_BEFORE_NAMESPACE();
namespace oresight::cpu::HWY_NAMESPACE {

struct Screening {
    Word in_box = 0;
    Word past_threshold = 0;
};

/// Tests the colours of 64 adjacent pixels at a time.
class ColourTests {
public:
    ColourTests(const Model& model, const Sieve& sieve, ChannelOrder order)
        : is_rgb_(order == ChannelOrder::rgb),
          sieve_(sieve.is_worthwhile ? &sieve : nullptr),
          low_(in_frame_order(model.cube.low())),
          high_(in_frame_order(model.cube.high())),
          sampled_byte_(model.sampling.byte_in(order)),
          // Inverting both sides turns "below" into "above".
          inversion_(model.sampling.polarity == Polarity::below ? 255 : 0),
          threshold_(model.sampling.threshold ^ inversion_) {}

    /// The tests that need no table: the cube's bounding box and its sieve, and the presence threshold.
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
                Word candidates = bits_of(d, hn::Eq(excess, hn::Zero(d)));
                if (candidates != 0 && sieve_ != nullptr) {
                    const auto boxes = hn::And(hn::And(boxes_at(first, is_rgb_ ? 2 : 0), boxes_at(second, 1)),
                                               boxes_at(third, is_rgb_ ? 0 : 2));
                    candidates &= ~bits_of(d, hn::Eq(boxes, hn::Zero(d)));
                }
                result.in_box |= candidates << x;
            }
            if constexpr (WithThreshold) {
                const auto sampled = sampled_byte_ == 0 ? first : sampled_byte_ == 1 ? second : third;
                const auto past = hn::Gt(hn::Xor(sampled, hn::Set(d, inversion_)), hn::Set(d, threshold_));
                result.past_threshold |= bits_of(d, past) << x;
            }
        }
        return result;
    }

private:
    using Bytes = hn::CappedTag<std::uint8_t, word_pixels>;
    using Pixel = std::array<std::uint8_t, bytes_per_pixel>;

    [[nodiscard]] Pixel in_frame_order(Colour colour) const {
        return is_rgb_ ? Pixel{colour.red, colour.green, colour.blue}
                       : Pixel{colour.blue, colour.green, colour.red};
    }

    [[nodiscard]] HWY_INLINE hn::Vec<Bytes> boxes_at(hn::Vec<Bytes> values, std::size_t channel) const {
        const std::uint8_t* table = sieve_->boxes_at[channel].data();
#if HWY_TARGET == HWY_SCALAR
        return hn::Set(Bytes(), table[hn::GetLane(values) >> 4U]);
#else
        return hn::TableLookupBytes(hn::LoadDup128(Bytes(), table), hn::ShiftRight<4>(values));
#endif
    }

    /// Zero where the values lie within the box on that channel.
    [[nodiscard]] HWY_INLINE hn::Vec<Bytes> outside(hn::Vec<Bytes> values, std::size_t channel) const {
        const Bytes d;
        const auto extent = static_cast<std::uint8_t>(high_[channel] - low_[channel]);
        return hn::SaturatedSub(hn::Sub(values, hn::Set(d, low_[channel])), hn::Set(d, extent));
    }

    bool is_rgb_;
    const Sieve* sieve_;
    Pixel low_;
    Pixel high_;
    int sampled_byte_;
    std::uint8_t inversion_;
    std::uint8_t threshold_;
};

}  // namespace oresight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
