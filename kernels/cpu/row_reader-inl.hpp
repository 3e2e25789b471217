// Highway's include guard, which opens again for each instruction set.
#if defined(ORESIGHT_ROW_READER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORESIGHT_ROW_READER_INL
#undef ORESIGHT_ROW_READER_INL
#else
#define ORESIGHT_ROW_READER_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <array>
#include <cstring>

#include "kernels/backend.hpp"
#include "kernels/cpu/bit_row-inl.hpp"
#include "kernels/cpu/cell_counter-inl.hpp"
#include "kernels/cpu/colour_tests-inl.hpp"
#include "kernels/cpu/cube_lookup-inl.hpp"
#include "kernels/cpu/developer-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oresight::cpu::HWY_NAMESPACE {

/// Turns a frame's rows into bit rows, with the mask applied. It reads no byte outside the frame.
class RowReader {
public:
    /// A `counter` is told the class of each hit.
    RowReader(const Inspection& inspection, const Sieve& sieve, CellCounter* counter)
        : frame_(inspection.frame),
          frame_end_(std::to_address(frame_.bytes().end())),
          counter_(counter),
          table_bits_(inspection.model->table_bits()),
          last_word_(words_for(frame_.size.width) - 1),
          last_word_pixels_(frame_.size.width - last_word_ * word_pixels),
          mask_sums_(inspection.model->mask_sums),
          sampled_columns_(~Word{0} / ((Word{1} << inspection.model->sampling.step) - 1)),
          dull_test_(*inspection.model),
          tests_(*inspection.model, sieve, frame_.order),
          lookup_(*inspection.model, frame_.order) {
        everything_.fill(~Word{0});
        if (frame_.bayer || inspection.model->prefilter) developer_.emplace(frame_, *inspection.model);
        if (const auto& mask = inspection.model->mask(inspection.side)) {
            mask_words_ = mask->words().data();
            mask_layout_ = mask->layout_for(frame_.size).value();
        }
        plan_prefetches(kept_for_sums(frame_.size.height / 2));
    }

    /// Hits that have no neighbour in the row may be left out, since no block holds them.
    void read_hits(int y, BitRow& hits) { read<true, false>(y, hits, hits); }
    void read_cells(int y, BitRow& cells) { read<false, true>(y, cells, cells); }
    void read_hits_and_cells(int y, BitRow& hits, BitRow& cells) { read<true, true>(y, hits, cells); }

    /// Looks only at the `wanted` pixels.
    void read_hits_among(int y, const BitRow& wanted, BitRow& hits) {
        const Word* kept = kept_for_sums(y);
        for (int word = 0; word <= last_word_; ++word) hits[word] = wanted[word] & kept[word];
        keep_listed(y, hits);
    }

private:
    static constexpr std::ptrdiff_t word_bytes = std::ptrdiff_t{word_pixels} * bytes_per_pixel;
    static constexpr std::ptrdiff_t cache_line = 64;
    static constexpr int rows_ahead = 4;

    [[nodiscard]] const Word* kept_for_presence(int y) const {
        return mask_words_ == nullptr ? everything_.data() : mask_words_ + mask_layout_.row(y);
    }
    [[nodiscard]] const Word* kept_for_sums(int y) const {
        return mask_sums_ ? kept_for_presence(y) : everything_.data();
    }

    /// Vector loads run past a word's pixels, so the frame's end is read from a copy.
    const std::uint8_t* pixels_of(const std::uint8_t* row, int word) {
        const std::uint8_t* pixels = row + word * word_bytes;
        const std::ptrdiff_t left = frame_end_ - pixels;
        if (HWY_LIKELY(left >= word_bytes + CubeLookup::overread)) return pixels;
        std::memcpy(row_end_.data(), pixels, static_cast<std::size_t>(left));
        return row_end_.data();
    }

    static void prefetch(const std::uint8_t* word) {
        for (std::ptrdiff_t line = 0; line < word_bytes; line += cache_line) hwy::Prefetch(word + line);
    }

    /// The hardware prefetcher cannot guess that every other row is skipped, and memory is fastest with
    /// several streams at once. So each row fetches another quarter of each of the next four.
    void plan_prefetches(const Word* kept) {
        const BusyWords busy(last_word_ + 1, [&](int word) { return kept[word]; });
        const auto words = busy.all();
        auto target = words.begin();
        for (int quarter = 0; quarter < rows_ahead; ++quarter) {
            for (auto own = static_cast<std::size_t>(quarter); own < words.size(); own += rows_ahead) {
                ahead_[words[own]] = frame_.stride * 2 * (rows_ahead - quarter) + *target++ * word_bytes;
            }
        }
    }

    template <bool WithHits, bool WithCells>
    void read(int y, BitRow& hits, BitRow& cells) {
        // Local copies stay in registers.
        const DullTest dull = dull_test_;
        const ColourTests tests = tests_;
        if (developer_) {
            return read<WithHits, WithCells>(y, hits, cells, [&](int word) HWY_ATTR {
                developer_->prefetch_after(y, word);
                if (developer_->is_dull<WithHits, WithCells>(dull, y, word)) return Screening();
                return tests.screen<WithHits, WithCells>(developer_->pixels_of(y, word));
            });
        }
        const std::uint8_t* row = frame_.row(y);
        const bool has_rows_ahead = y + 2 * rows_ahead < frame_.size.height;
        read<WithHits, WithCells>(y, hits, cells, [&](int word) HWY_ATTR {
            if (has_rows_ahead) prefetch(row + ahead_.data()[word]);
            const std::uint8_t* pixels = pixels_of(row, word);
            return dull.passes_word<WithHits, WithCells>(pixels) ? Screening()
                                                                 : tests.screen<WithHits, WithCells>(pixels);
        });
    }

    template <bool WithHits, bool WithCells, typename Screen>
    HWY_INLINE void read(int y, BitRow& hits, BitRow& cells, Screen screen) {
        const Word* hit_mask = kept_for_sums(y);
        const Word* cell_mask = kept_for_presence(y);
        Word any_candidate = 0;
        Word any_cell = 0;
        for (int word = 0; word <= last_word_; ++word) {
            const Word in_row = word < last_word_ ? ~Word{0} : ~Word{0} >> (word_pixels - last_word_pixels_);
            const Screening screening = hit_mask[word] != 0 ? screen(word) : Screening();
            if constexpr (WithHits) {
                any_candidate |= hits[word] = without_loners(screening.in_box & hit_mask[word] & in_row);
            }
            if constexpr (WithCells) {
                any_cell |= cells[word] =
                    screening.past_threshold & cell_mask[word] & sampled_columns_ & in_row;
            }
        }
        if constexpr (WithCells) cells.any = any_cell != 0;
        if constexpr (WithHits) {
            hits.any = false;
            if (any_candidate != 0) keep_listed(y, hits);
        }
    }

    /// Turns a row's candidates into its hits.
    void keep_listed(int y, BitRow& bits) {
        if (table_bits_ == 1) return keep_listed<1>(y, bits);
        if (table_bits_ == 2) return keep_listed<2>(y, bits);
        keep_listed<4>(y, bits);
    }

    template <unsigned Bits>
    HWY_NOINLINE void keep_listed(int y, BitRow& bits) {
        Word* planes = counter_ != nullptr ? counter_->planes_of(y) : nullptr;
        const std::uint8_t* row = frame_.row(y);
        // Below an even row's candidates lie the pixels of the odd row that will be wanted.
        const std::uint8_t* row_below = frame_.row(std::min(y | 1, frame_.size.height - 1));
        Word any = 0;
        const std::ptrdiff_t words = last_word_ + 1;
        const BusyWords busy(last_word_ + 1, [&](int word) { return bits[word]; });
        for (auto left = busy.all(); !left.empty();) {
            const auto batch = left.first(std::min<std::size_t>(left.size(), CubeLookup::most_words));
            left = left.subspan(batch.size());
            for (const int word : batch) {
                if (!developer_) prefetch(row_below + word * word_bytes);
                lookup_.add(developer_ ? developer_->pixels_of(y, word) : pixels_of(row, word), bits[word]);
            }
            lookup_.look_up<Bits>();
            for (const int word : batch) {
                const auto entries = lookup_.take<Bits>(bits[word]);
                Word hits = 0;
                for (unsigned plane = 0; plane < Bits; ++plane) {
                    hits |= entries[plane];
                    if (planes != nullptr) planes[plane * words + word] = entries[plane];
                }
                any |= bits[word] = hits;
            }
        }
        bits.any = any != 0;
    }

    /// The pixels at either end stay, since their neighbours are in other words.
    static Word without_loners(Word bits) { return bits & (bits << 1U | bits >> 1U | 1U | Word{1} << 63U); }

    ImageView frame_;
    const std::uint8_t* frame_end_;
    CellCounter* counter_;
    unsigned table_bits_;
    int last_word_;
    int last_word_pixels_;
    bool mask_sums_;
    Word sampled_columns_;
    DullTest dull_test_;
    ColourTests tests_;
    CubeLookup lookup_;
    /// Only for a mosaic or a prefilter.
    std::optional<Developer> developer_;
    const Word* mask_words_ = nullptr;
    MaskLayout mask_layout_;
    std::array<Word, max_frame_side / word_pixels> everything_{};
    /// From a row's start to what each of its words prefetches.
    std::array<std::ptrdiff_t, max_frame_side / word_pixels> ahead_{};
    std::array<std::uint8_t, word_bytes + CubeLookup::overread> row_end_{};
};

}  // namespace oresight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
