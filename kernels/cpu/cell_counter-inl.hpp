// Highway's include guard, which opens again for each instruction set.
#if defined(ORESIGHT_CELL_COUNTER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ORESIGHT_CELL_COUNTER_INL
#undef ORESIGHT_CELL_COUNTER_INL
#else
#define ORESIGHT_CELL_COUNTER_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <utility>

#include "kernels/backend.hpp"
#include "kernels/cpu/bit_row-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oresight::cpu::HWY_NAMESPACE {

/// Lists the counted pixels by cell and class. It keeps bit rows only until their row of cells is whole.
class CellCounter {
public:
    CellCounter(const Inspection& inspection, CellGrid grid, Rows<CellCount>& counts)
        : grid_(grid),
          size_(inspection.frame.size),
          words_(words_for(size_.width)),
          classes_(inspection.model->class_count()),
          planes_(static_cast<int>(inspection.model->table_bits())),
          counts_(counts),
          bits_(static_cast<std::size_t>(kept_rows * (planes_ + 1) * words_)) {}

    /// Where the bits of a row's table entries go: one plane after another, each as long as the row.
    [[nodiscard]] Word* planes_of(int y) { return counted_in(y) + words_; }

    /// Fill it for each row in turn, and then call `end_row`.
    [[nodiscard]] Word* counted_in(int y) {
        return &bits_.begin()[(y & (kept_rows - 1)) * (planes_ + 1L) * words_];
    }

    void end_row(int y, bool has_counts) {
        if (!has_counts) std::fill_n(counted_in(y), words_, 0);
        has_counts_ = has_counts_ || has_counts;
        const int top = y & -grid_.side;
        if (y < std::min(top + grid_.side, size_.height) - 1) return;
        while (++y < top + grid_.side) std::fill_n(counted_in(y), words_, 0);
        if (std::exchange(has_counts_, false)) list_row(top);
        counts_.end_row();
    }

private:
    /// The tallest cell, and the rows that are read ahead of it.
    static constexpr int kept_rows = 16;

    template <int Side>
    using Words = std::array<Word, Side>;

    void list_row(int top) {
        switch (grid_.side) {
            case 1: return list_row<1>(top);
            case 2: return list_row<2>(top);
            case 4: return list_row<4>(top);
            default: return list_row<8>(top);
        }
    }

    template <int Side>
    HWY_NOINLINE void list_row(int top) {
        const std::ptrdiff_t words = words_;
        const std::ptrdiff_t pitch = (planes_ + 1) * words;
        const Word* const rows = counted_in(top);
        // A batch on the stack spares each count a look at the list's capacity.
        std::array<CellCount, 256 + most_classes*(word_pixels / Side + 1)> batch;
        CellCount* next = batch.data();
        const auto down = [&](int word, int plane) {
            Words<Side> bits;
            for (int row = 0; row < Side; ++row) bits.data()[row] = rows[row * pitch + plane * words + word];
            return bits;
        };
        const BusyWords busy(words_, [&](int word) { return union_of<Side>(down(word, 0)); });
        for (const int word : busy.all()) {
            Words<Side> left = down(word, 0);
            for (int colour_class = 0; union_of<Side>(left) != 0 && colour_class < classes_; ++colour_class) {
                Words<Side> own = left;
                // What the others leave is of the last class.
                for (int plane = 0; plane < planes_ && colour_class + 1 < classes_; ++plane) {
                    const Word inversion = Word{((colour_class + 1) >> plane & 1) != 0} - 1;
                    const Words<Side> bits = down(word, plane + 1);
                    for (std::size_t row = 0; row < Side; ++row) own[row] &= bits[row] ^ inversion;
                }
                next = list_word<Side>(word, colour_class, own, next);
                for (std::size_t row = 0; row < Side; ++row) left[row] ^= own[row];
            }
            if (next - batch.data() >= 256) {
                counts_.add_all({batch.data(), std::exchange(next, batch.data())});
            }
        }
        counts_.add_all({batch.data(), next});
    }

    template <int Side>
    static HWY_INLINE Word union_of(const Words<Side>& rows) {
        Word any = 0;
        for (const Word row : rows) any |= row;
        return any;
    }

    /// In a mirrored grid a cell may lie across two words, and then comes in two parts.
    template <int Side>
    HWY_INLINE CellCount* list_word(int word, int colour_class, const Words<Side>& rows,
                                    CellCount* next) const {
        constexpr Word cell = (Word{1} << Side) - 1;
        const int first = -grid_.offset(size_.width) & (Side - 1);
        // Inverting x's bits is one less than negating it.
        const int inversion = grid_.is_mirrored ? -1 : 0;
        const int origin = grid_.is_mirrored ? size_.width - word * word_pixels : word * word_pixels;
        const auto list = [&](int x, Word pixels) {
            std::size_t count = 0;
            for (const Word row : rows) count += hwy::PopCount(row & pixels);
            *next++ = {static_cast<std::uint16_t>(static_cast<unsigned>(origin + (x ^ inversion)) / Side),
                       static_cast<std::uint8_t>(colour_class), static_cast<std::uint8_t>(count)};
        };
        Word starts = union_of<Side>(rows);
        if (const Word rest = (Word{1} << first) - 1; (starts & rest) != 0) list(0, rest);
        for (int reach = 1; reach < Side; reach *= 2) starts |= starts >> reach;
        for (starts &= (~Word{0} / cell) << first; starts != 0; starts &= starts - 1) {
            const int x = std::countr_zero(starts);
            list(x, cell << x);
        }
        return next;
    }

    const CellGrid grid_;
    const Size size_;
    const int words_;
    const int classes_;
    const int planes_;
    Rows<CellCount>& counts_;
    std::vector<Word> bits_;
    bool has_counts_ = false;
};

}  // namespace oresight::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
