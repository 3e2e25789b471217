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
#include "kernels/cpu/colour_tests-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oresight::cpu::HWY_NAMESPACE {

/// Turns a frame's rows into bit rows, with the mask applied. It reads no byte outside the rows.
class RowReader {
public:
    explicit RowReader(const Inspection& inspection)
        : frame_(inspection.frame),
          last_word_(words_for(frame_.size.width) - 1),
          last_word_pixels_(frame_.size.width - last_word_ * word_pixels),
          mask_sums_(inspection.model->mask_sums),
          sampled_columns_(~Word{0} / ((Word{1} << inspection.model->sampling.step) - 1)),
          tests_(*inspection.model, frame_.order) {
        everything_.fill(~Word{0});
        if (const auto& mask = inspection.model->mask(inspection.side)) {
            mask_words_ = mask->words().data();
            mask_layout_ = mask->layout_for(frame_.size).value();
        }
    }

    /// Hits that have no neighbour in the row may be left out, since no block holds them.
    void read_hits(int y, BitRow& hits) { read<true, false>(y, hits, hits); }
    void read_cells(int y, BitRow& cells) { read<false, true>(y, cells, cells); }
    void read_hits_and_cells(int y, BitRow& hits, BitRow& cells) { read<true, true>(y, hits, cells); }

    /// Looks only at the `wanted` pixels. `hits` must be clear.
    void read_hits_among(int y, const BitRow& wanted, BitRow& hits) {
        const Word* kept = kept_for_sums(y);
        Word any = 0;
        for (int word = 0; word <= last_word_; ++word) {
            const Word candidates = wanted[word] & kept[word];
            if (candidates == 0) continue;
            hits[word] = tests_.in_cube(pixels_of(frame_.row(y), word), candidates);
            any |= hits[word];
        }
        hits.any = any != 0;
    }

private:
    static constexpr std::ptrdiff_t word_bytes = std::ptrdiff_t{word_pixels} * bytes_per_pixel;
    static constexpr std::ptrdiff_t cache_line = 64;

    [[nodiscard]] const Word* kept_for_presence(int y) const {
        return mask_words_ == nullptr ? everything_.data() : mask_words_ + mask_layout_.row(y);
    }
    [[nodiscard]] const Word* kept_for_sums(int y) const {
        return mask_sums_ ? kept_for_presence(y) : everything_.data();
    }

    /// Vector loads run past a word's pixels, so the row's end is read from a copy.
    const std::uint8_t* pixels_of(const std::uint8_t* row, int word) {
        const std::uint8_t* pixels = row + word * word_bytes;
        const std::ptrdiff_t left = row + frame_.row_bytes() - pixels;
        if (HWY_LIKELY(left >= word_bytes + ColourTests::overread)) return pixels;
        std::memcpy(row_end_.data(), pixels, static_cast<std::size_t>(left));
        return row_end_.data();
    }

    template <bool WithHits, bool WithCells>
    void read(int y, BitRow& hits, BitRow& cells) {
        const std::uint8_t* row = frame_.row(y);
        // The hardware prefetcher cannot guess that the next row is skipped.
        const std::uint8_t* next_row = frame_.row(std::min(y + 2, frame_.size.height - 1));
        const Word* hit_mask = kept_for_sums(y);
        const Word* cell_mask = kept_for_presence(y);
        const ColourTests tests = tests_;  // a local copy stays in registers
        Word any_hit = 0;
        Word any_cell = 0;
        for (int word = 0; word <= last_word_; ++word) {
            const Word in_row = word < last_word_ ? ~Word{0} : ~Word{0} >> (word_pixels - last_word_pixels_);
            Word word_hits = 0;
            Word word_cells = 0;
            if (hit_mask[word] != 0) {
                for (std::ptrdiff_t line = 0; line < word_bytes; line += cache_line) {
                    hwy::Prefetch(next_row + word * word_bytes + line);
                }
                const std::uint8_t* pixels = pixels_of(row, word);
                const Screening screening = tests.screen<WithHits, WithCells>(pixels);
                word_cells = screening.past_threshold & cell_mask[word] & sampled_columns_ & in_row;
                const Word candidates = without_loners(screening.in_box & hit_mask[word] & in_row);
                if (candidates != 0) word_hits = tests.in_cube(pixels, candidates);
            }
            if constexpr (WithHits) any_hit |= hits[word] = word_hits;
            if constexpr (WithCells) any_cell |= cells[word] = word_cells;
        }
        if constexpr (WithHits) hits.any = any_hit != 0;
        if constexpr (WithCells) cells.any = any_cell != 0;
    }

    /// The pixels at either end stay, since their neighbours are in other words.
    static Word without_loners(Word bits) { return bits & (bits << 1U | bits >> 1U | 1U | Word{1} << 63U); }

    ImageView frame_;
    int last_word_;
    int last_word_pixels_;
    bool mask_sums_;
    Word sampled_columns_;
    ColourTests tests_;
    const Word* mask_words_ = nullptr;
    MaskLayout mask_layout_;
    std::array<Word, max_frame_side / word_pixels> everything_{};
    std::array<std::uint8_t, word_bytes + ColourTests::overread> row_end_{};
};

}  // namespace oresight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
