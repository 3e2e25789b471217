// Highway's include guard, which opens again for each instruction set.
#if defined(ORESIGHT_DULL_TEST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORESIGHT_DULL_TEST_INL
#undef ORESIGHT_DULL_TEST_INL
#else
#define ORESIGHT_DULL_TEST_INL
#endif

#include <hwy/highway.h>

#include "kernels/cpu/bit_row-inl.hpp"
#include "kernels/model.hpp"

HWY_BEFORE_NAMESPACE();
namespace oresight::cpu::HWY_NAMESPACE {

/// Dismisses bytes that are all dull, which is dark or before a backlight bright, without asking which
/// channel each is of. No pixel of such bytes is listed or sets a cell.
class DullTest {
public:
    using Bytes = hn::CappedTag<std::uint8_t, word_pixels>;

    explicit DullTest(const Model& model) : inversion_(model.sampling.polarity == Polarity::below ? 255 : 0) {
        const Colour low = model.cube.low();
        const Colour high = model.cube.high();
        dullest_listed_ = inversion_ == 0 ? std::max({low.blue, low.green, low.red})
                                          : 255 - std::min({high.blue, high.green, high.red});
        dullest_present_ = (model.sampling.threshold ^ inversion_) + 1;
    }

    /// Takes a vector of bytes into the `brightest` so far, which starts at zero.
    [[nodiscard]] HWY_INLINE hn::Vec<Bytes> with(hn::Vec<Bytes> brightest, const std::uint8_t* bytes) const {
        return hn::Max(brightest, hn::Xor(hn::LoadU(Bytes(), bytes), hn::Set(Bytes(), inversion_)));
    }

    template <bool WithHits, bool WithCells>
    [[nodiscard]] HWY_INLINE bool passes(hn::Vec<Bytes> brightest) const {
        const Bytes d;
        const int dullest = std::min(WithHits ? dullest_listed_ : 256, WithCells ? dullest_present_ : 256);
        const auto excess = hn::SaturatedSub(brightest, hn::Set(d, static_cast<std::uint8_t>(dullest - 1)));
        return dullest > 0 && hn::AllTrue(d, hn::Eq(excess, hn::Zero(d)));
    }

    /// For 64 pixels in colour.
    template <bool WithHits, bool WithCells>
    [[nodiscard]] HWY_INLINE bool passes_word(const std::uint8_t* pixels) const {
        auto brightest = hn::Zero(Bytes());
#pragma GCC unroll 12
        for (std::size_t at = 0; at < std::size_t{word_pixels} * bytes_per_pixel; at += hn::Lanes(Bytes())) {
            brightest = with(brightest, pixels + at);
        }
        return passes<WithHits, WithCells>(brightest);
    }

private:
    std::uint8_t inversion_;
    /// With the inversion, a colour that is listed or sets a cell has a channel of at least this.
    int dullest_listed_ = 0;
    int dullest_present_ = 0;
};

}  // namespace oresight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
