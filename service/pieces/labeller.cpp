#include "service/pieces/labeller.hpp"

#include <numeric>

namespace oresight {

Labeller::Labeller(const Recipe& recipe, int frame_width)
    : step_(recipe.model->sampling.step),
      columns_(divide_up(frame_width, step_) - 1),
      back_right_(recipe.pieces.value().back_right / step_),
      area_above_(recipe.pieces->area_above),
      most_rows_((recipe.is_stream() ? longest_piece : max_frame_side) / step_),
      owners_(static_cast<std::size_t>(columns_) + 1) {}

void Labeller::add_row(std::span<const Run> solid, std::span<const CellCount> front,
                       std::span<const CellCount> back) {
    here_.clear();
    std::span<const LabelledRun> above = above_;
    for (const Run run : solid) {
        while (!above.empty() && above.front().run.end <= run.first) above = above.subspan(1);
        const Label label = label_for(run, above);
        extend(blobs_[label], run);
        here_.push_back({run, label});
    }
    for (LabelledRun& labelled : here_) labelled.label = root_of(labelled.label);

    if (!here_.empty() && (!front.empty() || !back.empty())) {
        std::ranges::fill(owners_, nobody);
        for (const auto& [run, label] : here_) std::fill(&owners_[run.first], &owners_[run.end], label);
        count(Side::front, front, 0);
        count(Side::back, back, back_right_);
    }
    end_blobs_above(row_++);
    above_.swap(here_);
}

Labeller::Label Labeller::label_for(Run run, std::span<const LabelledRun> from_first_above) {
    Label label = nobody;
    bool is_cut = false;
    for (const LabelledRun& above : from_first_above) {
        if (above.run.first >= run.end) break;
        const Label root = root_of(above.label);
        if (row_ - blobs_[root].top == most_rows_) {
            blobs_[root].is_cut = is_cut = has_overlong_ = true;
        } else if (label == nobody) {
            label = root;
        } else if (root != label) {
            join(label, root);
        }
    }
    if (label == nobody) label = start_blob(run);
    blobs_[label].is_cut |= is_cut;
    return label;
}

Labeller::Label Labeller::start_blob(Run run) {
    if (unused_.empty()) {
        unused_.push_back(static_cast<Label>(blobs_.size()));
        blobs_.emplace_back();
    }
    const Label label = open_.emplace_back(unused_.back());
    unused_.pop_back();
    blobs_[label] = {.is_cut = row_ == 0, .left = run.first, .right = run.end, .top = row_};
    return label;
}

void Labeller::join(Label kept, Label absorbed) {
    Blob& blob = blobs_[kept];
    Blob& other = blobs_[absorbed];
    const std::int64_t top = std::min(blob.top, other.top);
    blob.row_sum += (blob.top - top) * blob.area + other.row_sum + (other.top - top) * other.area;
    blob.top = top;
    blob.is_cut |= other.is_cut;
    blob.left = std::min(blob.left, other.left);
    blob.right = std::max(blob.right, other.right);
    blob.area += other.area;
    blob.doubled_column_sum += other.doubled_column_sum;
    for (const Side side : both_sides) {
        std::ranges::transform(blob.counts[side], other.counts[side], blob.counts[side].begin(), std::plus());
    }
    other.joined_to = kept;
}

// Joins last for one row only, but a row can chain thousands of them, so each look halves its path.
Labeller::Label Labeller::root_of(Label label) {
    while (blobs_[label].joined_to != nobody) {
        Label& next = blobs_[label].joined_to;
        if (blobs_[next].joined_to != nobody) next = blobs_[next].joined_to;
        label = next;
    }
    return label;
}

void Labeller::extend(Blob& blob, Run run) const {
    const std::int64_t cells = run.end - run.first;
    blob.left = std::min<int>(blob.left, run.first);
    blob.right = std::max<int>(blob.right, run.end);
    blob.last_row = row_;
    blob.area += cells;
    blob.doubled_column_sum += cells * (run.first + run.end);
    blob.row_sum += cells * (row_ - blob.top);
}

void Labeller::count(Side side, std::span<const CellCount> counts, int shift) {
    const auto outside = static_cast<unsigned>(columns_);
    for (const CellCount cell : counts) {
        const Label owner = owners_[std::min(static_cast<unsigned>(cell.column + shift), outside)];
        blobs_[owner].counts[side][cell.colour_class] += cell.pixels;
    }
}

void Labeller::end_blobs_above(std::int64_t row) {
    const auto earlier = std::ssize(ended_);
    std::erase_if(open_, [&](Label label) {
        const Blob& blob = blobs_[label];
        if (blob.joined_to == nobody && blob.last_row >= row) return false;
        if (blob.joined_to == nobody) note_ended(blob);
        unused_.push_back(label);
        return true;
    });
    std::ranges::sort(ended_.begin() + earlier, ended_.end(), {},
                      [](const Piece& piece) { return std::pair(piece.left, piece.top); });
}

void Labeller::note_ended(const Blob& blob) {
    if (blob.area <= area_above_ || ended_.size() > most_pieces) return;
    const int top = static_cast<int>(blob.top - ended_origin_) * step_;
    const auto sum_of = [&](Side side) {
        return std::reduce(blob.counts[side].begin(), blob.counts[side].end());
    };
    Piece& piece = ended_.emplace_back(
        Piece{.x = static_cast<int>(step_ * blob.doubled_column_sum / (2 * blob.area)),
              .y = top + static_cast<int>(step_ * (2 * blob.row_sum + blob.area) / (2 * blob.area)),
              .left = blob.left * step_,
              .top = top,
              .width = (blob.right - blob.left) * step_,
              .height = static_cast<int>(blob.last_row + 1 - blob.top) * step_,
              .area = static_cast<std::uint32_t>(blob.area),
              .sum_front = sum_of(Side::front),
              .sum_back = sum_of(Side::back),
              .is_cut = blob.is_cut || blob.left == 0 || blob.right == columns_});
    std::ranges::transform(blob.counts[Side::front], blob.counts[Side::back], piece.classes.begin(),
                           std::plus());
}

void Labeller::close() {
    for (const Label label : open_) blobs_[label].is_cut = true;
    end_blobs_above(row_);
    above_.clear();
}

std::vector<Piece> Labeller::take(std::int64_t origin) {
    const int shift = static_cast<int>(std::exchange(ended_origin_, origin) - origin) * step_;
    for (Piece& piece : ended_) {
        piece.top += shift;
        piece.y += shift;
    }
    return std::exchange(ended_, {});
}

std::int64_t Labeller::open_from() const {
    std::int64_t first = row_;
    for (const Label label : open_) first = std::min(first, blobs_[label].top);
    return first;
}

}  // namespace oresight
