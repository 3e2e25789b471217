#include "service/pieces/counting_finder.hpp"

#include <numeric>

#include "service/pieces/neck_parting.hpp"

namespace oresight {

void CountingFinder::Content::absorb(Content& other) {
    for (const Side side : both_sides) {
        std::ranges::transform(counts[side], other.counts[side], counts[side].begin(), std::plus());
    }
    absorb_list(runs, other.runs);
    absorb_list(cells, other.cells);
}

CountingFinder::CountingFinder(const Recipe& recipe, int frame_width)
    : settings_(recipe.pieces.value()),
      cameras_(recipe.cameras),
      step_(recipe.model->sampling.step),
      columns_(divide_up(frame_width, step_) - 1),
      labeller_(most_rows(recipe)),
      owners_(static_cast<std::size_t>(columns_) + 1),
      back_row_(settings_.back_down / step_) {}

void CountingFinder::add_row(std::span<const Run> solid, std::span<const CellCount> front,
                             std::span<const CellCount> back) {
    const auto runs = labeller_.add_row(solid);
    if (!runs.empty() && (!front.empty() || !back.empty())) {
        std::ranges::fill(owners_, Blobs::nobody);
        for (const auto& [run, label] : runs) std::fill(&owners_[run.first], &owners_[run.end], label);
        count(Side::front, front, 0);
        count(Side::back, back, settings_.back_right / step_);
    }
    if (settings_.neck > 0) {
        for (const auto& [run, label] : runs) {
            labeller_.content_of(label).runs.push_back({labeller_.rows(), run});
        }
    }
    labeller_.end_row([this](Blobs::Blob& blob) { note_ended(blob); });
}

void CountingFinder::count(Side side, std::span<const CellCount> counts, int shift) {
    const auto owner_of = [&, outside = static_cast<unsigned>(columns_)](CellCount cell) {
        return owners_[std::min(static_cast<unsigned>(cell.column + shift), outside)];
    };
    for (const CellCount cell : counts) {
        labeller_.content_of(owner_of(cell)).counts[side][cell.colour_class] += cell.pixels;
    }
    if (settings_.neck == 0) return;
    for (CellCount cell : counts) {
        const Blobs::Label owner = owner_of(cell);
        cell.column = static_cast<std::uint16_t>(cell.column + shift);
        if (owner != Blobs::nobody) {
            labeller_.content_of(owner).cells.push_back({labeller_.rows(), cell, side});
        }
    }
}

void CountingFinder::close() {
    labeller_.close([this](Blobs::Blob& blob) { note_ended(blob); });
}

void CountingFinder::note_ended(Blobs::Blob& blob) {
    if (blob.extent.area <= settings_.area_above) return;
    if (settings_.neck == 0) return note_piece(blob.extent, blob.content.counts);
    const Region whole(std::move(blob.content.runs), blob.extent);
    const std::optional<Parts> parts = part_at_necks(whole, settings_.neck, settings_.area_above);
    if (!parts) return note_piece(blob.extent, blob.content.counts);

    std::vector<Counts> counts(static_cast<std::size_t>(parts->count));
    for (const auto& [row, cell, side] : blob.content.cells) {
        counts.begin()[parts->numbers(whole.place_of(cell.column, row))][side][cell.colour_class] +=
            cell.pixels;
    }
    auto own = counts.begin();
    for (const Region& part : whole.split(*parts)) note_piece(part.extent(), *own++);
}

void CountingFinder::note_piece(const Extent& extent, const Counts& counts) {
    if (extent.area > settings_.area_above && ended_.size() <= most_pieces) {
        ended_.emplace_back(extent, counts);
    }
}

void CountingFinder::add(Each<Side, Cells>& waiting) {
    std::int64_t rows = waiting[Side::front].solid.size();
    if (cameras_ > 1) rows = std::min(rows, back_row_ + waiting[Side::back].counts.size() - labeller_.rows());
    use_rows(waiting, static_cast<int>(std::max<std::int64_t>(rows, 0)));
}

void CountingFinder::close(Each<Side, Cells>& waiting) {
    // Eroding leaves the grid one row smaller.
    use_rows(waiting, waiting[Side::front].solid.size() - 1);
    close();
}

void CountingFinder::use_rows(Each<Side, Cells>& waiting, int rows) {
    Cells& front = waiting[Side::front];
    Rows<CellCount>& back = waiting[Side::back].counts;
    const auto back_index = [this] {
        return static_cast<int>(std::min<std::int64_t>(labeller_.rows() - back_row_, INT32_MAX));
    };
    for (int row = 0; row < rows; ++row) add_row(front.solid[row], front.counts[row], back[back_index()]);
    front.solid.drop_first(rows);
    front.counts.drop_first(rows);
    const int used = std::clamp(back_index(), 0, back.size());
    back.drop_first(used);
    back_row_ += used;
}

std::vector<Piece> CountingFinder::take(std::int64_t origin) {
    std::vector<Piece> pieces;
    pieces.reserve(ended_.size());
    for (const auto* ended : in_order(ended_, &std::pair<Extent, Counts>::first)) {
        const ClassCounts& front = ended->second[Side::front];
        const ClassCounts& back = ended->second[Side::back];
        Piece& piece = pieces.emplace_back(ended->first.as_piece(step_, columns_, origin));
        piece.sum_front = std::reduce(front.begin(), front.end());
        piece.sum_back = std::reduce(back.begin(), back.end());
        std::ranges::transform(front, back, piece.classes.begin(), std::plus());
    }
    ended_.clear();
    return pieces;
}

}  // namespace oresight
