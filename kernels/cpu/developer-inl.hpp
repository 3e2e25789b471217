// Highway's include guard, which opens again for each instruction set.
#if defined(ORESIGHT_DEVELOPER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORESIGHT_DEVELOPER_INL
#undef ORESIGHT_DEVELOPER_INL
#else
#define ORESIGHT_DEVELOPER_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <array>
#include <cstring>
#include <vector>

#include "kernels/cpu/bit_row-inl.hpp"
#include "kernels/cpu/dull_test-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oresight::cpu::HWY_NAMESPACE {

/// Demosaics and smooths a frame, but only the words of 64 pixels that are asked for, and in cache. Rows must
/// be asked for roughly from top to bottom. It reads no byte outside the rows.
class Developer {
public:
    Developer(const ImageView& frame, const Model& model)
        : frame_(frame),
          filter_(model.prefilter),
          reach_((frame.bayer ? 1 : 0) + (filter_ ? filter_->size / 2 : 0)),
          colours_(frame.bayer ? words_for(frame.size.width) : 0),
          smoothed_(filter_ ? words_for(frame.size.width) : 0) {}

    /// An interpolated or smoothed level lies between the raw ones around it. So where all of those are dull,
    /// the word is too.
    template <bool WithHits, bool WithCells>
    [[nodiscard]] HWY_INLINE bool is_dull(const DullTest& test, int y, int word) const {
        const Bytes d;
        // The outermost pixels of a mosaic take their colours from further in.
        const int border = frame_.bayer ? 1 : 0;
        const auto around = [&](int first, int last, int length) {
            return std::pair(std::max(std::min(first, length - 1 - border) - reach_, 0),
                             std::min(std::max(last, border) + reach_ + 1, length));
        };
        const auto [left, right] =
            around(word * word_pixels, (word + 1) * word_pixels - 1, frame_.size.width);
        const auto [top, bottom] = around(y, y, frame_.size.height);
        const auto lanes = static_cast<int>(hn::Lanes(d));
        const int last = right * frame_.channels() - lanes;
        if (last < 0) return false;

        auto brightest = hn::Zero(d);
        for (int row = top; row < bottom; ++row) {
            const std::uint8_t* bytes = frame_.row(row);
            for (int at = left * frame_.channels(); at < last; at += lanes) {
                brightest = test.with(brightest, bytes + at);
            }
            brightest = test.with(brightest, bytes + last);
        }
        return test.passes<WithHits, WithCells>(brightest);
    }

    /// For the two rows that the next even row will need beyond this one's.
    HWY_INLINE void prefetch_after(int y, int word) const {
        const std::ptrdiff_t bytes = std::ptrdiff_t{word_pixels} * frame_.channels();
        for (const int ahead : {1, 2}) {
            const std::uint8_t* row = frame_.row(std::min(y + reach_ + ahead, frame_.size.height - 1));
            for (std::ptrdiff_t line = 0; line < bytes; line += 64) hwy::Prefetch(row + word * bytes + line);
        }
    }

    /// In the frame's order of channels, with bytes to spare after them.
    const std::uint8_t* pixels_of(int y, int word) {
        if (!filter_) return colours_of(y, word);
        if (!smoothed_.claim(y, word)) return smoothed_.at(y, word);
        if (filter_->size == 3) {
            smooth<3>(y, word);
        } else {
            smooth<5>(y, word);
        }
        return smoothed_.at(y, word);
    }

private:
    using Bytes = DullTest::Bytes;
    using Sums = hn::CappedTag<std::uint16_t, word_pixels / 2>;
    using Narrow = hn::Rebind<std::uint8_t, Sums>;
    static constexpr int word_bytes = word_pixels * bytes_per_pixel;
    /// A word with its margins, in whole vectors.
    static constexpr int window_bytes = word_bytes + 32;
    using Window = std::array<std::uint8_t, window_bytes>;

    /// The words that have been made of the last few rows.
    class RowCache {
    public:
        explicit RowCache(int words)
            : words_(words + 1),
              made_of_(static_cast<std::size_t>(rows * words_), -1),
              bytes_(made_of_.size() * word_bytes) {}

        /// True where it is still to be made.
        bool claim(int y, int word) {
            return std::exchange(made_of_.data()[y % rows * words_ + word], y) != y;
        }
        std::uint8_t* at(int y, int word) {
            return bytes_.data() + std::ptrdiff_t{y % rows * words_ + word} * word_bytes;
        }

    private:
        static constexpr int rows = 8;

        int words_;
        std::vector<int> made_of_;
        std::vector<std::uint8_t> bytes_;
    };

    /// So many of a row's bytes from the pixel `first` on. Those beyond its ends repeat the outermost.
    template <int Channels, int Count>
    HWY_INLINE const std::uint8_t* window(const std::uint8_t* row, int first, Window& copy) const {
        const int start = first * Channels;
        const int row_bytes = frame_.size.width * Channels;
        if (HWY_LIKELY(start >= 0 && start + Count <= row_bytes)) return row + start;
        const int from = std::max(-start, 0);
        const int to = std::min(row_bytes - start, Count);
        std::memcpy(copy.data() + from, row + start + from, static_cast<std::size_t>(to - from));
        constexpr int widest_margin = 2 * Channels;
        for (int at = from - 1; at >= 0; --at) copy.data()[at] = copy.data()[at + Channels];
        for (int at = to; at < std::min(to + widest_margin, Count); ++at) {
            copy.data()[at] = copy.data()[at - Channels];
        }
        return copy.data();
    }

    /// Averaging twice rounds up twice, which is once too often just where this finds it.
    static HWY_INLINE hn::Vec<Bytes> mean_of_four(hn::Vec<Bytes> a, hn::Vec<Bytes> b, hn::Vec<Bytes> c,
                                                  hn::Vec<Bytes> d) {
        const auto first = hn::AverageRound(a, b);
        const auto second = hn::AverageRound(c, d);
        const auto excess = hn::And(hn::Or(hn::Xor(a, b), hn::Xor(c, d)), hn::Xor(first, second));
        return hn::Sub(hn::AverageRound(first, second), hn::And(excess, hn::Set(Bytes(), 1)));
    }

    /// As `ImageView::colour_at`.
    const std::uint8_t* colours_of(int y, int word) {
        std::uint8_t* colours = colours_.at(y, word);
        if (!colours_.claim(y, word)) return colours;
        const Bytes d;
        const int inner_y = std::clamp(y, 1, frame_.size.height - 2);
        const int left = word * word_pixels;
        const auto row = [&](int down) HWY_ATTR {
            return window<1, word_pixels + 2>(frame_.row(inner_y + down), left - 1,
                                              windows_.begin()[down + 1]) +
                   1;
        };
        const std::uint8_t* above = row(-1);
        const std::uint8_t* here = row(0);
        const std::uint8_t* below = row(1);
        const bool is_red_row = inner_y % 2 == frame_.bayer->red_y;
        const int first_green = is_red_row ? 1 - frame_.bayer->red_x : frame_.bayer->red_x;
        for (std::size_t x = 0; x < word_pixels; x += hn::Lanes(d)) {
            const auto load = [&](const std::uint8_t* bytes) HWY_ATTR { return hn::LoadU(d, bytes + x); };
            const auto is_green = hn::Eq(hn::And(hn::Iota(d, x), hn::Set(d, 1)),
                                         hn::Set(d, static_cast<std::uint8_t>(first_green)));
            const auto cross = mean_of_four(load(here - 1), load(here + 1), load(above), load(below));
            const auto diagonal =
                mean_of_four(load(above - 1), load(above + 1), load(below - 1), load(below + 1));
            const auto own =
                hn::IfThenElse(is_green, hn::AverageRound(load(here - 1), load(here + 1)), load(here));
            const auto other = hn::IfThenElse(is_green, hn::AverageRound(load(above), load(below)), diagonal);
            hn::StoreInterleaved3(is_red_row ? other : own, hn::IfThenElse(is_green, load(here), cross),
                                  is_red_row ? own : other, d, colours + x * bytes_per_pixel);
        }
        for (const int x : {0, frame_.size.width - 1}) {
            if (x / word_pixels != word) continue;
            const Colour colour = frame_.colour_at(x, y);
            std::ranges::copy(std::array{colour.blue, colour.green, colour.red},
                              colours + std::ptrdiff_t{x - left} * bytes_per_pixel);
        }
        return colours;
    }

    /// Whole as far as that word and its neighbours go.
    const std::uint8_t* colour_row(int y, int word) {
        if (!frame_.bayer) return frame_.row(y);
        const int last = std::min(word + 1, words_for(frame_.size.width) - 1);
        for (int near = std::max(word - 1, 0); near <= last; ++near) colours_of(y, near);
        return colours_.at(y, 0);
    }

    template <int Taps>
    void smooth(int y, int word) {
        constexpr int radius = Taps / 2;
        constexpr auto binomial =
            Taps == 3 ? std::array<std::uint16_t, 5>{1, 2, 1} : std::array<std::uint16_t, 5>{1, 4, 6, 4, 1};
        const bool is_box = filter_->kind == FilterKind::box;
        const int total = is_box ? Taps * Taps : 1 << (2 * (Taps - 1));
        const Sums d;
        std::array<const std::uint8_t*, Taps> rows{};
        std::array<hn::Vec<Sums>, Taps> weights;
        for (std::size_t tap = 0; tap < Taps; ++tap) {
            const int row = std::clamp(y + static_cast<int>(tap) - radius, 0, frame_.size.height - 1);
            rows[tap] = window<bytes_per_pixel, window_bytes>(
                colour_row(row, word), word * word_pixels - radius, smoothed_windows_[tap]);
            weights[tap] = hn::Set(d, is_box ? std::uint16_t{1} : binomial[tap]);
        }
        HWY_ALIGN std::array<std::uint16_t, window_bytes> columns;
        for (std::size_t at = 0; at < window_bytes; at += hn::Lanes(d)) {
            auto sum = hn::Zero(d);
            for (std::size_t tap = 0; tap < Taps; ++tap) {
                sum = hn::Add(sum,
                              hn::Mul(hn::PromoteTo(d, hn::LoadU(Narrow(), rows[tap] + at)), weights[tap]));
            }
            hn::Store(sum, d, columns.data() + at);
        }
        // This reciprocal divides exactly for every sum that can occur.
        const auto reciprocal = hn::Set(d, static_cast<std::uint16_t>(divide_up(1 << 17, total)));
        std::uint8_t* smoothed = smoothed_.at(y, word);
        for (std::size_t at = 0; at < word_bytes; at += hn::Lanes(d)) {
            auto sum = hn::Set(d, static_cast<std::uint16_t>(total / 2));
            for (std::size_t tap = 0; tap < Taps; ++tap) {
                sum = hn::Add(
                    sum, hn::Mul(hn::LoadU(d, columns.data() + at + tap * bytes_per_pixel), weights[tap]));
            }
            const auto mean =
                hn::BitCast(hn::RebindToSigned<Sums>(), hn::ShiftRight<1>(hn::MulHigh(sum, reciprocal)));
            hn::StoreU(hn::DemoteTo(Narrow(), mean), Narrow(), smoothed + at);
        }
    }

    ImageView frame_;
    std::optional<Filter> filter_;
    /// How far away a raw pixel can still change one.
    int reach_;
    RowCache colours_;
    RowCache smoothed_;
    std::array<Window, 3> windows_{};
    std::array<Window, 5> smoothed_windows_{};
};

}  // namespace oresight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
