#pragma once

#include <utility>

#include "service/pieces/extent.hpp"

namespace oresight {

/// Finds blobs in rows of solid cells as they come, by union-find over their runs. It keeps only the last row
/// and the blobs that reach it, so the rows may never end. Each blob has a `Content`, which its user fills
/// and which can `absorb` another.
template <typename Content>
class Labeller {
public:
    using Label = std::uint16_t;
    /// Owns the cells that are not solid.
    static constexpr Label nobody = 0;

    struct Blob {
        Extent extent;
        Label joined_to = nobody;
        bool has_hole = false;
        Content content{};
    };
    struct LabelledRun {
        Run run;
        Label label;
    };

    /// A blob is closed at `most_rows`.
    explicit Labeller(int most_rows) : most_rows_(most_rows) {}

    /// Fill the contents of the runs that it returns, and then call `end_row`.
    std::span<const LabelledRun> add_row(std::span<const Run> solid) {
        here_.clear();
        std::span<const LabelledRun> above = above_;
        for (const Run run : solid) {
            while (!above.empty() && above.front().run.end <= run.first) above = above.subspan(1);
            const Label label = label_for(run, above);
            blobs_[label].extent.add({row_, run});
            here_.push_back({run, label});
        }
        for (LabelledRun& labelled : here_) labelled.label = root_of(labelled.label);
        return here_;
    }
    [[nodiscard]] Content& content_of(Label label) { return blobs_[label].content; }

    /// Hands each blob that has ended to `on_end`.
    template <typename OnEnd>
    void end_row(OnEnd on_end) {
        end_blobs_above(row_++, on_end);
        above_.swap(here_);
    }
    /// The last row was the picture's last, so the blobs that reach it are cut.
    template <typename OnEnd>
    void close(OnEnd on_end) {
        for (const Label label : open_) blobs_[label].extent.is_cut_below = true;
        end_blobs_above(row_, on_end);
        above_.clear();
    }

    [[nodiscard]] std::int64_t rows() const { return row_; }
    /// The last one that has ended.
    [[nodiscard]] std::span<const LabelledRun> last_row() const { return above_; }
    /// The first row of any blob that has not ended.
    [[nodiscard]] std::int64_t open_from() const {
        std::int64_t first = row_;
        for (const Label label : open_) first = std::min(first, blobs_[label].extent.top);
        return first;
    }
    /// Whether a blob has been closed for its length since the last call.
    [[nodiscard]] bool take_overlong() { return std::exchange(has_overlong_, false); }

private:
    Label label_for(Run run, std::span<const LabelledRun> from_first_above) {
        Label label = nobody;
        bool is_cut = false;
        for (const LabelledRun& above : from_first_above) {
            if (above.run.first >= run.end) break;
            const Label root = root_of(above.label);
            if (row_ - blobs_[root].extent.top == most_rows_) {
                blobs_[root].extent.is_cut_below = is_cut = has_overlong_ = true;
            } else if (label == nobody) {
                label = root;
            } else if (root != label) {
                join(blobs_[label], blobs_[root], label);
            } else {
                blobs_[label].has_hole = true;
            }
        }
        if (label == nobody) label = start_blob(run);
        blobs_[label].extent.is_cut_above |= is_cut || row_ == 0;
        return label;
    }

    Label start_blob(Run run) {
        if (unused_.empty()) {
            unused_.push_back(static_cast<Label>(blobs_.size()));
            blobs_.emplace_back();
        }
        const Label label = open_.emplace_back(unused_.back());
        unused_.pop_back();
        blobs_[label] = {Extent::from({row_, run})};
        return label;
    }

    static void join(Blob& kept, Blob& absorbed, Label label_of_kept) {
        kept.extent.absorb(absorbed.extent);
        kept.content.absorb(absorbed.content);
        kept.has_hole |= absorbed.has_hole;
        absorbed.joined_to = label_of_kept;
    }

    // Joins last for one row only, but a row can chain thousands of them, so each look halves its path.
    Label root_of(Label label) {
        while (blobs_[label].joined_to != nobody) {
            Label& next = blobs_[label].joined_to;
            if (blobs_[next].joined_to != nobody) next = blobs_[next].joined_to;
            label = next;
        }
        return label;
    }

    template <typename OnEnd>
    void end_blobs_above(std::int64_t row, OnEnd& on_end) {
        std::erase_if(open_, [&](Label label) {
            Blob& blob = blobs_[label];
            if (blob.joined_to == nobody && blob.extent.last_row >= row) return false;
            if (blob.joined_to == nobody) on_end(blob);
            unused_.push_back(label);
            return true;
        });
    }

    const std::int64_t most_rows_;
    std::int64_t row_ = 0;
    std::vector<Blob> blobs_{1};
    std::vector<Label> open_;
    std::vector<Label> unused_;
    std::vector<LabelledRun> above_;
    std::vector<LabelledRun> here_;
    bool has_overlong_ = false;
};

/// For a `Content`. The shorter list is the one that moves, so that no order of joins is slow.
template <typename Item>
void absorb_list(std::vector<Item>& kept, std::vector<Item>& absorbed) {
    if (absorbed.size() > kept.size()) kept.swap(absorbed);
    kept.insert(kept.end(), absorbed.begin(), absorbed.end());
}

/// The `Content` for those who need a blob's own cells.
struct BlobRuns {
    std::vector<RowRun> runs;

    void absorb(BlobRuns& other) { absorb_list(runs, other.runs); }
};

}  // namespace oresight
