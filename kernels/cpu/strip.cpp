// The fused CPU kernel; docs/architecture.md explains the method. Highway compiles this file once for
// each instruction set.
#include "kernels/cpu/strip.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/strip.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/bit_row-inl.hpp"
#include "kernels/cpu/row_reader-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oresight::cpu::HWY_NAMESPACE {
namespace {

/// Erodes presence rows as they come, top to bottom.
class PresenceEroder {
public:
    PresenceEroder(const Inspection& inspection, SolidCells& solid)
        : step_(inspection.model->sampling.step),
          words_(words_for(inspection.frame.size.width)),
          solid_(solid) {}

    [[nodiscard]] bool samples(int y) const { return (y & (step_ - 1)) == 0; }
    [[nodiscard]] std::uint32_t area() const { return area_; }

    void add_row(int y, const BitRow& cells) {
        if (!cells.any) {
            above_.any = false;
            return;
        }
        const bool has_row_above = above_.any;
        const int grid_row = y / step_ - 1;
        Word* HWY_RESTRICT solid = has_row_above ? solid_.row(grid_row).data() : nullptr;
        std::uint32_t count = 0;
        for (int word = 0; word < words_; ++word) {
            const Word with_right = cells[word] & (cells[word] >> step_ | cells[word + 1] << (64 - step_));
            if (has_row_above) {
                solid[word] = with_right & above_[word];
                count += static_cast<std::uint32_t>(hwy::PopCount(solid[word]));
            }
            above_[word] = with_right;
        }
        above_.any = true;
        if (count > 0) solid_.mark_occupied(grid_row);
        area_ += count;
    }

private:
    int step_;
    int words_;
    SolidCells& solid_;
    BitRow above_;
    std::uint32_t area_ = 0;
};

/// Walks down a strip two rows at a time. Every 2x2 block has two adjacent hits in an even row, so an odd
/// row is read only beside those.
class StripWalker {
public:
    StripWalker(const Inspection& inspection, const Sieve& sieve, SolidCells& solid, CellCounter* counter)
        : size_(inspection.frame.size),
          words_(words_for(size_.width)),
          measures_presence_(inspection.side == Side::front),
          counter_(counter),
          reader_(inspection, sieve, counter),
          presence_(inspection, solid) {}

    Measurement walk(Strip strip) {
        // The strip's last row needs the even row after it.
        const int last_even_row = round_up(strip.end_row, 2);
        BitRow* above = &even_rows_[0];
        BitRow* below = &even_rows_[1];
        for (int y = strip.first_row; y <= last_even_row; y += 2) {
            const bool is_first = y == strip.first_row;
            if (!is_first) sample_odd_row(y - 1);
            read_even_row(y, *below);
            read_odd_row(y - 1, *above, *below);

            // `covered_` holds what the blocks that end on row y - 2 cover of it.
            keep_blocks(*above, odd_, upper_blocks_, words_);
            if (!is_first) count(y - 2, covered_, upper_blocks_);
            keep_blocks(odd_, *below, covered_, words_);
            if (!is_first) count(y - 1, upper_blocks_, covered_);
            std::swap(above, below);
        }
        return {.sum = sum_, .area = presence_.area()};
    }

private:
    [[nodiscard]] bool is_presence_row(int y) const {
        return measures_presence_ && y < size_.height && presence_.samples(y);
    }

    void sample_odd_row(int y) {
        if (!is_presence_row(y)) return;
        reader_.read_cells(y, cells_);
        presence_.add_row(y, cells_);
    }

    void read_even_row(int y, BitRow& paired_hits) {
        paired_hits.clear(words_);
        if (y >= size_.height) return;
        if (is_presence_row(y)) {
            reader_.read_hits_and_cells(y, scratch_, cells_);
            presence_.add_row(y, cells_);
        } else {
            reader_.read_hits(y, scratch_);
        }
        keep_blocks(scratch_, scratch_, paired_hits, words_);
    }

    void read_odd_row(int y, const BitRow& above, const BitRow& below) {
        odd_.clear(words_);
        if (y < 0 || y >= size_.height || !(above.any || below.any)) return;
        for (int word = 0; word < words_; ++word) scratch_[word] = above[word] | below[word];
        reader_.read_hits_among(y, scratch_, odd_);
    }

    /// Adds the interior pixels of row y that either set of blocks covers.
    void count(int y, const BitRow& upper, const BitRow& lower) {
        const bool has_counts = y >= 1 && y <= size_.height - 2 && (upper.any || lower.any);
        if (counter_ != nullptr && y < size_.height) list(y, upper, lower, has_counts);
        if (!has_counts) return;
        std::size_t pixels = 0;
        for (int word = 0; word < words_; ++word) pixels += hwy::PopCount(upper[word] | lower[word]);
        for (const int edge : {0, size_.width - 1}) pixels -= (upper.has(edge) || lower.has(edge)) ? 1U : 0U;
        sum_ += static_cast<std::uint32_t>(pixels);
    }

    void list(int y, const BitRow& upper, const BitRow& lower, bool has_counts) {
        if (has_counts) {
            Word* HWY_RESTRICT counted = counter_->counted_in(y);
            for (int word = 0, end = words_; word < end; ++word) counted[word] = upper[word] | lower[word];
            for (const int edge : {0, size_.width - 1}) {
                counted[edge / word_pixels] &= ~(Word{1} << edge % word_pixels);
            }
        }
        counter_->end_row(y, has_counts);
    }

    Size size_;
    int words_;
    bool measures_presence_;
    CellCounter* counter_;
    RowReader reader_;
    PresenceEroder presence_;
    std::array<BitRow, 2> even_rows_;
    BitRow odd_, upper_blocks_, covered_, cells_, scratch_;
    std::uint32_t sum_ = 0;
};

}  // namespace

Measurement walk_strip(const Inspection& inspection, const Sieve& sieve, Strip strip, SolidCells& solid,
                       Rows<CellCount>& counts) {
    std::optional<CellCounter> counter;
    if (const auto grid = inspection.grid()) counter.emplace(inspection, *grid, counts);
    return StripWalker(inspection, sieve, solid, counter ? &*counter : nullptr).walk(strip);
}

std::int64_t target() {
    return HWY_TARGET;
}

}  // namespace oresight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oresight::cpu {

HWY_EXPORT(walk_strip);
HWY_EXPORT(target);

Measurement measure_strip(const Inspection& inspection, const Sieve& sieve, Strip strip, SolidCells& solid,
                          Rows<CellCount>& counts) {
    return HWY_DYNAMIC_DISPATCH(walk_strip)(inspection, sieve, strip, solid, counts);
}

std::string instruction_set() {
    const std::string name = hwy::TargetName(HWY_DYNAMIC_DISPATCH(target)());
    return name.starts_with("AVX3") ? "AVX-512" : name;
}

}  // namespace oresight::cpu
#endif
