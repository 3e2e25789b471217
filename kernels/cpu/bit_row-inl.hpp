// Highway's include guard, which opens again for each instruction set.
#if defined(ORESIGHT_BIT_ROW_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORESIGHT_BIT_ROW_INL
#undef ORESIGHT_BIT_ROW_INL
#else
#define ORESIGHT_BIT_ROW_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "kernels/image.hpp"

HWY_BEFORE_NAMESPACE();
namespace oresight::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Word = std::uint64_t;
inline constexpr int word_pixels = 64;

inline int words_for(int pixels) {
    return divide_up(pixels, word_pixels);
}

template <typename D>
HWY_INLINE Word bits_of(D d, hn::Mask<D> mask) {
    std::array<std::uint8_t, sizeof(Word)> bytes{};
    hn::StoreMaskBits(d, mask, bytes.data());
    // A load wider than the store before it would stall.
    hwy::UnsignedFromSize<divide_up<std::size_t>(hn::MaxLanes(D()), 8)> bits = 0;
    std::memcpy(&bits, bytes.data(), sizeof bits);
    return bits;
}

/// One bit for each pixel of a row, with a zero word on either side so that shifts need no special case.
struct BitRow {
    Word& operator[](int word) { return storage.data()[word + 1]; }
    Word operator[](int word) const { return storage.data()[word + 1]; }
    [[nodiscard]] bool has(int x) const { return ((*this)[x / word_pixels] >> (x % word_pixels) & 1U) != 0; }

    void clear(int words) {
        if (any) std::fill_n(&(*this)[0], words, 0);
        any = false;
    }

    std::array<Word, max_frame_side / word_pixels + 2> storage{};
    bool any = false;  ///< most rows are empty, and skip all further work
};

/// The numbers of a row's words that are not zero. Testing each in turn would cost a misprediction at every
/// piece.
class BusyWords {
public:
    template <typename WordAt>
    HWY_INLINE BusyWords(int words, WordAt word_at) {
        std::size_t count = 0;
        for (int word = 0; word < words; ++word) {
            numbers_[count] = static_cast<std::uint16_t>(word);
            count += word_at(word) != 0 ? 1U : 0U;
        }
        count_ = count;
    }

    [[nodiscard]] std::span<const std::uint16_t> all() const { return {numbers_.data(), count_}; }

private:
    std::array<std::uint16_t, max_frame_side / word_pixels> numbers_;
    std::size_t count_;
};

/// The pixels that lie in a 2x2 block of two adjacent rows. Given one row twice: those with a neighbour.
inline void keep_blocks(const BitRow& upper, const BitRow& lower, BitRow& HWY_RESTRICT blocks, int words) {
    if (!upper.any || !lower.any) {
        blocks.clear(words);
        return;
    }
    Word any = 0;
    for (int word = 0; word < words; ++word) {
        const Word left = upper[word - 1] & lower[word - 1];
        const Word both = upper[word] & lower[word];
        const Word right = upper[word + 1] & lower[word + 1];
        blocks[word] = both & (both << 1U | left >> 63U | both >> 1U | right << 63U);
        any |= blocks[word];
    }
    blocks.any = any != 0;
}

}  // namespace oresight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
