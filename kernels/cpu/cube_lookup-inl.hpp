// Highway's include guard, which opens again for each instruction set.
#if defined(ORESIGHT_CUBE_LOOKUP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORESIGHT_CUBE_LOOKUP_INL
#undef ORESIGHT_CUBE_LOOKUP_INL
#else
#define ORESIGHT_CUBE_LOOKUP_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstring>
#include <utility>

#include "kernels/cpu/bit_row-inl.hpp"
#include "kernels/model.hpp"

HWY_BEFORE_NAMESPACE();
namespace oresight::cpu::HWY_NAMESPACE {

/// Looks up the candidates of several words at once. Their colours are packed together first, so that the
/// loads from the cube run in one tight loop with no branch to mispredict, which beats gather instructions.
class CubeLookup {
public:
    static constexpr int most_words = 16;
    /// How many bytes after a word's 64 pixels may be loaded.
    static constexpr std::ptrdiff_t overread = 16;

    CubeLookup(const Model& model, ChannelOrder order)
        : cube_(model.table().data()), is_rgb_(order == ChannelOrder::rgb) {}

    HWY_INLINE void add(const std::uint8_t* pixels, Word candidates) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
        if (hwy::PopCount(candidates) > 4) return add_by_vectors(pixels, candidates);
#endif
        for (; candidates != 0; candidates &= candidates - 1) {
            const std::uint8_t* pixel =
                pixels + hwy::Num0BitsBelowLS1Bit_Nonzero64(candidates) * bytes_per_pixel;
            colours_[count_++] = Colour{pixel[is_rgb_ ? 2 : 0], pixel[1], pixel[is_rgb_ ? 0 : 2]}.packed();
        }
    }

    /// `Bits` is how many the model's table has for a colour.
    template <unsigned Bits>
    void look_up() {
        constexpr std::uint32_t colours_a_word = 32 / Bits;
        const Lanes d;
        const std::uint32_t* cube = cube_;
        // Stale colours past the end are looked up too, and never taken.
        const std::size_t count = round_up(std::exchange(count_, 0), batch);
        for (std::size_t first = 0; first < count; first += hn::Lanes(d)) {
            const auto places = places_of(hn::Load(d, &colours_[first]));
            hn::Store(hn::ShiftRight<std::countr_zero(colours_a_word)>(places), d, &words_[first]);
        }
        for (std::size_t first = 0; first < count; first += batch) {
#pragma GCC unroll 8
            for (std::size_t index = first; index < first + batch; index += 2) {
                fetch_two(cube, &words_[index]);
            }
        }
        for (std::size_t first = 0; first < count; first += batch) {
            std::array<Word, Bits> planes{};
            for (std::size_t lane = 0; lane < batch; lane += hn::Lanes(d)) {
                const auto places =
                    hn::ShiftLeft<std::countr_zero(Bits)>(hn::Load(d, &colours_[first + lane]));
                const auto entries =
                    hn::Shr(hn::Load(d, &words_[first + lane]), hn::And(places, hn::Set(d, 31)));
                for (unsigned plane = 0; plane < Bits; ++plane) {
                    planes[plane] |= bits_of(d, hn::TestBit(entries, hn::Set(d, 1U << plane))) << lane;
                }
            }
            for (unsigned plane = 0; plane < Bits; ++plane) {
                const auto answers = static_cast<std::uint16_t>(planes[plane]);
                std::memcpy(&answers_[plane][first / 8], &answers, sizeof answers);
            }
        }
        taken_ = 0;
    }

    /// The table's entries for each word's candidates as bit planes, in the order in which the words were
    /// added.
    template <unsigned Bits>
    HWY_INLINE std::array<Word, Bits> take(Word candidates) {
        std::array<Word, Bits> planes{};
        const std::size_t shift = taken_ % word_pixels;
        for (unsigned plane = 0; plane < Bits; ++plane) {
            std::array<Word, 2> halves{};
            std::memcpy(halves.data(), &answers_[plane][taken_ / word_pixels * sizeof(Word)], sizeof halves);
            planes[plane] = deposit(halves[0] >> shift | halves[1] << 1U << (63 - shift), candidates);
        }
        taken_ += hwy::PopCount(candidates);
        return planes;
    }

private:
    static constexpr std::size_t batch = 16;
    static constexpr std::size_t capacity = std::size_t{most_words} * word_pixels + batch;
    using Lanes = hn::CappedTag<std::uint32_t, batch>;

    /// As `place_of`.
    static HWY_INLINE hn::Vec<Lanes> places_of(hn::Vec<Lanes> colours) {
        const auto traded = hn::And(hn::Xor(colours, hn::ShiftRight<11>(colours)), hn::Set(Lanes(), 0xe0));
        return hn::Xor(hn::Xor(colours, traded), hn::ShiftLeft<11>(traded));
    }

    /// Turns two indices into the table's words there. Loads are what limits this, so one brings both
    /// indices.
    static HWY_INLINE void fetch_two(const std::uint32_t* table, std::uint32_t* words) {
        std::uint64_t indices = 0;
        std::memcpy(&indices, words, sizeof indices);
        std::uint32_t first = table[indices & 0xffffffffU];
        std::uint32_t second = table[indices >> 32U];
        asm("" : "+r"(first), "+r"(second));  // or the compiler would turn these loads back into a gather
        words[0] = first;
        words[1] = second;
    }

    /// Spreads the low bits of `bits` over the set bits of `places`.
    static HWY_INLINE Word deposit(Word bits, Word places) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
        return _pdep_u64(bits, places);
#else
        Word spread = 0;
        for (; places != 0; places &= places - 1, bits >>= 1U) spread |= places & -places & -(bits & 1U);
        return spread;
#endif
    }

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    static HWY_INLINE hn::Vec<Lanes> packed_together(hn::Vec<Lanes> values, Word chosen) {
#if HWY_TARGET == HWY_AVX2
        // Highway 1.0.3 would copy its own table to the stack on every call.
        static constexpr auto orders = [] {
            std::array<std::array<std::uint8_t, 8>, 256> table{};
            for (unsigned lanes = 0; lanes < table.size(); ++lanes) {
                auto* next = table[lanes].data();
                for (unsigned rest = lanes; rest != 0; rest &= rest - 1) {
                    *next++ = static_cast<std::uint8_t>(std::countr_zero(rest));
                }
            }
            return table;
        }();
        const auto order =
            hn::PromoteTo(Lanes(), hn::LoadU(hn::Rebind<std::uint8_t, Lanes>(), orders[chosen].data()));
        return hn::TableLookupLanes(values, hn::IndicesFromVec(Lanes(), order));
#else
        return hn::CompressBits(values, reinterpret_cast<const std::uint8_t*>(&chosen));
#endif
    }

    HWY_INLINE void add_by_vectors(const std::uint8_t* pixels, Word candidates) {
        const Lanes d;
        const hn::Repartition<std::uint8_t, Lanes> d8;
        // Each 16-byte block gets four pixels, then spreads them over its four lanes.
        alignas(64) static constexpr std::array<std::uint32_t, 16> blocks{0, 1, 2, 0, 3, 4,  5,  0,
                                                                          6, 7, 8, 0, 9, 10, 11, 0};
        alignas(16) static constexpr std::array<std::uint8_t, 16> from_bgr{0, 1, 2, 128, 3, 4,  5,  128,
                                                                           6, 7, 8, 128, 9, 10, 11, 128};
        alignas(16) static constexpr std::array<std::uint8_t, 16> from_rgb{2, 1, 0, 128, 5,  4,  3, 128,
                                                                           8, 7, 6, 128, 11, 10, 9, 128};
        const auto to_blocks = hn::SetTableIndices(d, blocks.data());
        const auto to_lanes = hn::LoadDup128(d8, is_rgb_ ? from_rgb.data() : from_bgr.data());
        std::size_t count = count_;
#pragma GCC unroll 8
        for (std::size_t x = 0; x < word_pixels; x += hn::Lanes(d)) {
            const auto raw = hn::BitCast(d, hn::LoadU(d8, pixels + x * bytes_per_pixel));
            const auto blocked = hn::BitCast(d8, hn::TableLookupLanes(raw, to_blocks));
            const auto colours = hn::BitCast(d, hn::TableLookupBytesOr0(blocked, to_lanes));
            const Word chosen = candidates >> x & ((Word{1} << hn::Lanes(d)) - 1);
            hn::StoreU(packed_together(colours, chosen), d, &colours_[count]);
            count += hwy::PopCount(chosen);
        }
        count_ = count;
    }
#endif

    const std::uint32_t* cube_;
    bool is_rgb_;
    std::size_t count_ = 0;
    std::size_t taken_ = 0;
    alignas(64) std::array<std::uint32_t, capacity> colours_{};
    alignas(64) std::array<std::uint32_t, capacity> words_{};
    std::array<std::array<std::uint8_t, capacity / 8 + 2 * sizeof(Word)>, 4> answers_{};
};

}  // namespace oresight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
